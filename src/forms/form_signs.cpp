// Tells a file's form by its name and its text.
#include "document/json.hpp"
#include "document/pasted.hpp"
#include "forms/forms.hpp"
#include "forms/signs.hpp"
#include "forms/texts.hpp"
#include "runtimes/runtimes.hpp"

namespace moeconf::forms {
namespace {

bool hasLineThatStarts(std::string_view text, std::string_view start) {
  return text.starts_with(start) || contains(text, formatted("\n{}", start));
}

bool runsCommand(std::string_view line, std::string_view command) {
  const std::size_t start = line.find(command);
  if (start == std::string_view::npos || line.starts_with('#')) {
    return false;
  }

  const bool isYamlValue = contains(line.substr(0, start), ": ");
  return !isYamlValue;
}

bool isScriptLine(std::string_view line) {
  const auto isRun = [&](const Node& sign) { return runsCommand(line, sign.text()); };
  const auto isServed = [&](const Runtime* runtime) {
    const auto command = runtime->signs().command;
    return command && runsCommand(line, *command);
  };
  return line.starts_with("export ") || line.starts_with("docker run ") ||
         std::ranges::any_of(runtimes(), isServed) ||
         (line.starts_with("python") && std::ranges::any_of(launchSigns()["commands"], isRun)) ||
         std::ranges::any_of(launchSigns()["starters"], isRun);
}

/// A cluster's list of nodes is an inventory, and has no containers.
std::optional<Form> formOfDocument(std::string_view text) {
  const bool isJson = looksLikeJson(text);
  const auto hasKey = [&](std::string_view key) {
    return isJson ? contains(text, formatted("\"{}\"", key))
                  : hasLineThatStarts(text, formatted("{}:", key));
  };

  if (hasKey("apiVersion") &&
      (containsAny(text, {"containers:", "\"containers\""}) || contains(text, "kind: ConfigMap"))) {
    return Form::Manifest;
  }
  if (!isJson && hasKey("services") && !hasKey("hardware")) {
    return Form::Compose;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Form> formOf(const Source& file) {
  return formOf(withoutTemplateEnding(file.name()), file.text());
}

std::optional<Form> formOf(std::string_view fileName, std::string_view text) {
  const std::string name = lower(fileName);
  if (text.starts_with("#!") || name.ends_with(".sh") || name.ends_with(".bash")) {
    return Form::Script;
  }
  if (name.ends_with(".md") || name.ends_with(".markdown")) {
    return Form::Markdown;
  }
  if (name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json")) {
    return formOfDocument(text);
  }

  if (hasLineThatStarts(text, "[Service]")) {
    return Form::Unit;
  }
  if (hasLineThatStarts(text, "```") && mentionsLaunch(text)) {
    return Form::Markdown;
  }
  if (hasPrompt(text) && mentionsLaunch(text)) {
    return Form::Terminal;
  }

  const bool holdsHereDocument = contains(text, "<<") && !contains(text, "<<:");
  if (const std::optional<Form> form = holdsHereDocument ? std::nullopt : formOfDocument(text)) {
    return form;
  }
  if (looksLikeJson(text)) {
    return std::nullopt;
  }

  const std::string typed = asTyped(text);
  const auto isOfScript = [](std::string_view line) { return isScriptLine(trim(line)); };
  return std::ranges::any_of(split(typed, "\n"), isOfScript) ? std::optional(Form::Script)
                                                             : std::nullopt;
}

}  // namespace moeconf::forms
