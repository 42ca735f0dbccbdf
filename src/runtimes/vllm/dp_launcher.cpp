// vLLM-Ascend's examples/external_online_dp/launch_online_dp.py runs a template for each local
// rank.
#include "document/path.hpp"
#include "runtimes/vllm/vllm.hpp"
#include "shell/arithmetic.hpp"

namespace moeconf::vllm {
namespace {

using shell::Value;

class DpLauncher {
 public:
  /// `words` start with the program.
  explicit DpLauncher(shell::ValueSpan words) : origin_(words.front().origin) {
    for (std::size_t index = 1; index < words.size(); ++index) {
      const Value& word = words[index];
      const std::size_t equals = word.text.find('=');

      if (!word.text.starts_with("--")) {
        mayHaveMore_ = mayHaveMore_ || !word.isKnown();
      } else if (equals != std::string::npos) {
        options_[word.text.substr(2, equals - 2)] = word.part(equals + 1);
      } else if (index + 1 < words.size()) {
        options_[word.text.substr(2)] = words[++index];
      }
    }
  }

  Invocations invocations() const {
    // A count beyond any node's is a mistake that one rank's command shows too.
    constexpr Int kMostLocalRanks = 64;

    const Value local = option("dp-size-local", "-1");
    const shell::Number count =
        shell::decimalNumber((local.text == "-1" ? option("dp-size") : local).text);
    if (!count) {
      return {rank(std::nullopt)};
    }

    Invocations ranks;
    for (Int index = 0; index < std::min(*count, kMostLocalRanks); ++index) {
      ranks.push_back(rank(index));
    }
    return ranks;
  }

 private:
  /// A finding about it points at the launcher's command, and not into the template.
  Value option(const std::string& name, std::optional<std::string> fallback = {}) const {
    const auto found = options_.find(name);
    Value value = found != options_.end() ? found->second : Value{.origin = origin_};
    if (found == options_.end()) {
      value.text =
          fallback && !mayHaveMore_ ? *fallback : shell::Hole::ofExpression("--" + name).mark();
    }

    value.keepsOrigin = true;
    value.isUncertain = false;
    return value;
  }

  static Value unknownFrom(Value value) {
    value.text = shell::Hole::ofExpression(value.text, shell::nameOfHoleIn(value.text)).mark();
    return value;
  }

  static Value plus(Value first, shell::Number index) {
    const shell::Number number = shell::decimalNumber(first.text);
    if (!number || !index) {
      return unknownFrom(std::move(first));
    }
    first.text = std::to_string(*number + *index);
    return first;
  }

  Value devicesOfRank(shell::Number index) const {
    constexpr Int kLargestTp = 1024;

    Value devices = option("tp-size", "1");
    const shell::Number count = shell::decimalNumber(devices.text);
    if (!count || !index || *count < 1 || *count > kLargestTp) {
      return unknownFrom(std::move(devices));
    }

    Strings ids;
    for (Int offset = 0; offset < *count; ++offset) {
      ids.push_back(std::to_string(*index * *count + offset));
    }
    devices.text = join(ids, ",");
    return devices;
  }

  /// Users' copies often have an option for the template.
  Value templatePath() const {
    const auto namesScript = [](const auto& entry) { return entry.second.text.ends_with(".sh"); };
    const auto found = std::ranges::find_if(options_, namesScript);
    return found != options_.end() ? found->second : Value{"./run_dp_template.sh", origin_};
  }

  Invocation rank(shell::Number index) const {
    return {.words = {{"bash", origin_},
                      templatePath(),
                      devicesOfRank(index),
                      plus(option("vllm-start-port", "9000"), index),
                      option("dp-size"),
                      plus(option("dp-rank-start", "0"), index),
                      option("dp-address"),
                      option("dp-rpc-port", "12345"),
                      option("tp-size", "1")},
            .background = true};
  }

  Origin origin_;
  std::map<std::string, Value> options_;
  /// A word that is not known may hold options.
  bool mayHaveMore_ = false;
};

}  // namespace

std::optional<Invocations> ranksOfDpLauncher(shell::ValueSpan words) {
  const auto isLauncher = [](const Value& word) {
    return word.text.ends_with(".py") && baseName(word.text).starts_with("launch_online_dp");
  };
  const auto program = std::ranges::find_if(words, isLauncher);

  const bool isRun =
      program != words.end() &&
      (program == words.begin() || baseName(words.front().text).starts_with("python") ||
       !words.front().isKnown());
  if (!isRun) {
    return std::nullopt;
  }
  return DpLauncher({program, words.end()}).invocations();
}

}  // namespace moeconf::vllm
