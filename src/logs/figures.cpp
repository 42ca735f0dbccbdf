#include "logs/figures.hpp"

#include "sizing/units.hpp"

namespace moeconf::logs {
namespace {

void keepLeast(std::optional<double>& least, const std::optional<double>& other) {
  if (other && (!least || *other < *least)) {
    least = other;
  }
}

}  // namespace

void Figures::include(const Figures& other) {
  weightsGiB = std::max(weightsGiB, other.weightsGiB);
  keepLeast(cacheGiB, other.cacheGiB);
  keepLeast(cacheTokens, other.cacheTokens);
  keepLeast(fraction, other.fraction);
}

Figures figuresIn(const Values& values) {
  const auto number = [&](std::string_view name) {
    const auto found = values.find(name);
    return found == values.end() ? std::nullopt : numberIn(found->second);
  };

  Figures figures{.weightsGiB = number("weightsGiB"),
                  .cacheGiB = number("cacheGiB"),
                  .cacheTokens = number("cacheTokens"),
                  .fraction = number("fraction")};
  if (const auto bytes = number("cacheBytes")) {
    figures.cacheGiB = *bytes / kGibibyte;
  }
  return figures;
}

}  // namespace moeconf::logs
