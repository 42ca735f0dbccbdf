// The words of a user's command that no typed value stands for, for `import`.
#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "runtimes/vllm/command_line.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/ray.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

bool namesPython(const ShellWord& word) {
  return baseName(word.text).starts_with("python");
}

/// A rendered script finds the program on its PATH, so a program's own folder counts as a wrapper.
std::size_t wrapperLength(std::span<const ShellWord> program) {
  const auto python = std::ranges::find_if(program, namesPython);
  const auto vllm = std::ranges::find_if(
      program, [](const ShellWord& word) { return baseName(word.text) == "vllm"; });
  const auto start = std::min(python, vllm);
  if (start == program.end()) {
    return 0;
  }

  const auto before = static_cast<std::size_t>(start - program.begin());
  return contains(start->text, "/") ? before + 1 : before;
}

/// Whether an unknown word after this one is the value of a flag.
bool expectsValue(const ShellWord& word) {
  const std::string& text = word.text;
  if (!isFlag(text) || contains(text, "=")) {
    return false;
  }
  return !isSwitch(longName(text.substr(text.starts_with("--") ? 2 : 1)));
}

bool takesInheritedValue(std::string_view flag) {
  return !isSwitch(flag) && !takesJsonObject(flag);
}

}  // namespace

LaunchWords launchWordsOf(const ShellWords& words) {
  if (startsRay(words)) {
    return {.helper = "Ray"};
  }

  const std::optional<std::size_t> serverArguments = serveArguments(words);
  const auto firstFlag = std::ranges::find_if(
      words, [](const ShellWord& word) { return word.text.starts_with("--"); });
  const std::size_t first =
      serverArguments.value_or(static_cast<std::size_t>(firstFlag - words.begin()));

  LaunchWords parts{.wrapper = wrapperLength(std::span(words).first(first)),
                    .isProxy = !serverArguments};

  // The first argument is the model, or a flag.
  for (std::size_t index = first + 1; index < words.size(); ++index) {
    const bool isValue = expectsValue(words[index - 1]) && words[index].possibleFlags().empty();
    if (words[index].isUnknown && !isValue) {
      parts.unread.push_back(index);
    }
  }
  return parts;
}

void addInheritedFlags(const Deployment& deployment, Node& spec) {
  for (const Role& role : deployment.roles) {
    for (const Node& flag : role.options) {
      const std::optional<std::string> variable = flag.inheritedVariable();
      if (variable && takesInheritedValue(flag.key())) {
        spec.setAt(formatted("/{}/options{}", role.name(), pointerToken(flag.key())),
                   launchNode(FromEnv{*variable}, flag.origin));
      }
    }
  }
}

}  // namespace moeconf::vllm
