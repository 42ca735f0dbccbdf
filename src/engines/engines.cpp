#include "engines/engines.hpp"

#include "engines/mindie/mindie.hpp"
#include "engines/pymotor/pymotor.hpp"
#include "engines/vllm/vllm.hpp"

namespace moeconf {

std::span<const Engine* const> engines() {
  static const std::array kEngines{&mindie::engine(), &vllm::engine(), &pymotor::engine()};
  return kEngines;
}

const Engine& engineOf(std::string_view name) {
  return **std::ranges::find(engines(), name, &Engine::name);
}

}  // namespace moeconf
