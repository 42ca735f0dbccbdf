#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace moeconf {

/// Values that are loaded by name when they are first needed, and then kept. Several threads may
/// share one. A reference stays valid as long as this object does.
template <class Value>
class LoadOnce {
 public:
  /// `load` must not call `get` on this object.
  template <class Load>
  const Value& get(std::string_view name, Load load) {
    const std::lock_guard lock(mutex_);
    if (const auto found = values_.find(name); found != values_.end()) {
      return found->second;
    }
    return values_.emplace(name, load()).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace moeconf
