#include "forms/weight_names.hpp"

#include "catalog/model_catalog.hpp"
#include "document/path.hpp"
#include "forms/signs.hpp"

namespace moeconf::forms {
namespace {

using NameWords = std::span<const std::string_view>;

/// A Hugging Face cache has the name above `snapshots`, as `models--OWNER--NAME`.
std::string nameOfFolder(std::string_view path) {
  const std::string name = lower(baseName(path.substr(0, path.find("/snapshots/"))));
  const std::size_t owner = name.rfind("--");
  return owner == std::string::npos ? name : name.substr(owner + 2);
}

std::optional<Quantization> formatNamed(std::string_view word) {
  const std::optional<Quantization> format = enumNamed<Quantization>(word);
  return format == Quantization::Other ? std::nullopt : format;
}

/// `air` or `distill` makes it another model, and so may any word that is not known.
bool leavesModelAsItIs(std::string_view word) {
  // A short number may be a part of the model's version, where a longer one is a date.
  constexpr std::size_t kShortestDate = 4;
  return (allDigits(word) && word.size() >= kShortestDate) || formatNamed(word) ||
         isSign("sameModel", word);
}

/// People often leave out the number of active parameters, the `a22b` of `qwen3-235b-a22b`.
bool isNameOf(const std::string& name, const std::string& id) {
  const std::size_t active = id.rfind("-a");
  const bool hasActive =
      active != std::string::npos && id.ends_with('b') && isDigit(id[active + 2]);
  return name == folded(id) || (hasActive && name == folded(id.substr(0, active)));
}

std::optional<std::string> modelNamed(NameWords words) {
  const Strings ids = modelIds();

  for (std::size_t length = words.size(); length > 0; --length) {
    const NameWords first = words.first(length);
    const std::string name = join({first.begin(), first.end()}, "");
    const auto found =
        std::ranges::find_if(ids, [&](const std::string& id) { return isNameOf(name, id); });
    if (found != ids.end()) {
      return *found;
    }
    if (!leavesModelAsItIs(first.back())) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

NamedWeights weightsNamedBy(std::string_view path) {
  constexpr std::size_t kLongestName = 255;

  const std::string name = nameOfFolder(path).substr(0, kLongestName);
  const auto words = split(name, "-_");
  NamedWeights named{.modelId = words.size() > 1 ? modelNamed(words) : std::nullopt};

  for (const std::string_view word : words) {
    if (formatNamed(word)) {
      const auto withCache =
          holds(words, "c8") ? formatNamed(formatted("{}c8", word)) : std::nullopt;
      named.quantization = withCache ? withCache : formatNamed(word);
    }
  }
  return named;
}

}  // namespace moeconf::forms
