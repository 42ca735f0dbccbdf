#pragma once

#include "deployment/fact.hpp"
#include "deployment/version.hpp"

namespace moeconf {

/// Reads an object of a built-in file strictly. A key that is missing, has the wrong type or is
/// never read is a fault of the build, so it throws `std::logic_error`. No key has a default: one
/// that may have no value must be written as null.
class Record {
 public:
  /// `place` names the object in messages. The object must outlive the record.
  Record(const Node& object, std::string place);

  bool boolean(std::string_view key);
  Int integer(std::string_view key);
  double number(std::string_view key);
  std::string text(std::string_view key);
  Version version(std::string_view key);
  Strings texts(std::string_view key);
  std::vector<Int> integers(std::string_view key);
  Record record(std::string_view key);

  /// Nothing if the value is null; otherwise what the member function `read` gives.
  template <class Value>
  std::optional<Value> nullable(std::string_view key, Value (Record::*read)(std::string_view)) {
    if (member(key).isNull()) {
      return std::nullopt;
    }
    return (this->*read)(key);
  }

  Strings keys() const { return object_->keys(); }
  /// Throws if a key was not read.
  void finish() const;
  [[noreturn]] void fail(std::string_view key, std::string_view problem) const;

 private:
  const Node& member(std::string_view key);
  const Node& list(std::string_view key);

  const Node* object_;
  std::string place_;
  std::vector<const Node*> read_;
};

}  // namespace moeconf
