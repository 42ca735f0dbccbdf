// The one list of runtimes.
#include "runtimes/runtimes.hpp"

#include <stdexcept>

#include "runtimes/mindie/mindie.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf {

std::span<const Runtime* const> runtimes() {
  static const std::array kRuntimes{&vllm::runtime(), &mindie::runtime()};
  return kRuntimes;
}

const Runtime& runtimeOf(const RuntimeTraits& traits) {
  const auto all = runtimes();
  const auto found = std::ranges::find(all, traits.name, &Runtime::name);
  if (found == all.end()) {
    throw std::logic_error(formatted("the runtime {} is not listed", traits.name));
  }
  return **found;
}

}  // namespace moeconf
