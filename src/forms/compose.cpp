#include "document/path.hpp"
#include "document/yaml.hpp"
#include "forms/documents.hpp"
#include "forms/starters.hpp"
#include "shell/env_file.hpp"

namespace moeconf::forms {
namespace {

using shell::Value;

/// Splits a command at its spaces, as Compose does without a shell.
shell::Values wordsOfCommand(const Value& command) {
  shell::Values words;
  bool isInWord = false;
  char quote = '\0';

  for (std::size_t at = 0; at < command.text.size(); ++at) {
    const char next = command.text[at];
    const bool joinsLines = quote == '\0' && next == '\\' && at + 1 < command.text.size() &&
                            isSpace(command.text[at + 1]) && !isInWord;
    if ((quote == '\0' && isSpace(next)) || joinsLines) {
      isInWord = false;
      continue;
    }
    if (!std::exchange(isInWord, true)) {
      words.push_back({.origin = command.part(at, 1).origin, .isVerbatim = true});
    }

    if (next == quote || (quote == '\0' && (next == '"' || next == '\''))) {
      quote = next == quote ? '\0' : next;
      continue;
    }
    at += next == '\\' && quote != '\'' && at + 1 < command.text.size() ? 1U : 0U;
    words.back().append(command.part(at, 1));
  }
  return words;
}

/// Fills in `$NAME` and `${NAME:-default}` from `--var` and from the file `.env`.
class Interpolator {
 public:
  Interpolator(const ShellVariables& given, Node envFile)
      : given_(given), envFile_(std::move(envFile)) {}

  Value filled(const Value& text, int depth = 0) {
    constexpr int kDeepestDefault = 8;

    Value result{.origin = text.origin, .isVerbatim = true};
    for (std::size_t at = 0; at < text.text.size();) {
      const std::size_t dollar = std::min(text.text.find('$', at), text.text.size());
      result.append(text.part(at, dollar - at));

      const std::string_view rest = std::string_view(text.text).substr(dollar);
      const std::size_t length = lengthOfReference(rest);
      if (length > 0 && depth < kDeepestDefault) {
        const std::size_t braces = rest.starts_with("${") ? 1 : 0;
        result.append(valueOf(text.part(dollar + 1 + braces, length - 1 - 2 * braces), depth));
      } else {
        result.append(rest.substr(0, 1), {});
      }
      at = dollar + std::max<std::size_t>(length, rest.starts_with("$$") ? 2 : 1);
    }
    return result;
  }

  std::set<std::string> assumed;

 private:
  static std::size_t nameLength(std::string_view text) {
    const auto isOfName = [](char c) { return isAlphanumeric(c) || c == '_'; };
    return static_cast<std::size_t>(std::ranges::find_if_not(text, isOfName) - text.begin());
  }

  /// 0 if the text does not start with one.
  static std::size_t lengthOfReference(std::string_view text) {
    constexpr std::size_t kLongestReference = 4096;

    if (!text.starts_with("${")) {
      const std::size_t length = text.empty() ? 0 : nameLength(text.substr(1));
      return length > 0 && !isDigit(text[1]) ? length + 1 : 0;
    }

    int depth = 0;
    for (std::size_t at = 1; at < std::min(text.size(), kLongestReference); ++at) {
      depth += text[at] == '{' ? 1 : 0;
      depth -= text[at] == '}' ? 1 : 0;
      if (depth == 0) {
        return at + 1;
      }
    }
    return 0;
  }

  std::optional<std::string> textOf(const std::string& name) const {
    if (const auto found = given_.find(name); found != given_.end()) {
      return found->second;
    }

    const Node& entry = envFile_[name];
    const shell::Values words = wordsOfCommand({entry.text()});
    if (!entry.present()) {
      return std::nullopt;
    }
    return entry.text().find_first_of("\"'") == 0 ? words.front().text
                                                  : entry.text().substr(0, entry.text().find(" #"));
  }

  Value valueOf(const Value& inside, int depth) {
    const std::string name = inside.text.substr(0, nameLength(inside.text));
    const bool hasColon = inside.text.compare(name.size(), 1, ":") == 0;
    const std::size_t sign = std::min(name.size() + (hasColon ? 1 : 0), inside.text.size());
    const std::string operation = inside.text.substr(sign, 1);

    const std::optional<std::string> text = textOf(name);
    const bool isLacking = !text || (hasColon && text->empty());
    if (!text && oneOf(operation, {"-", "+"})) {
      assumed.insert(name);
    }

    if (operation == (isLacking ? "-" : "+")) {
      return filled(inside.part(sign + 1), depth + 1);
    }
    if (text || operation == "+") {
      return {operation == "+" ? "" : *text, inside.origin};
    }
    return Value::of(shell::Hole::ofVariable(shell::Hole::Kind::Inherited, name), inside.origin);
  }

  const ShellVariables& given_;
  Node envFile_;
};

class ServiceReader {
 public:
  ServiceReader(const Node& service, Interpolator& interpolator)
      : service_(service),
        interpolator_(interpolator),
        container_("Compose", service.origin.key()) {}

  Invocation read() && {
    addVariables();
    addEach("env_file", "env-file", "path");
    addEach("devices", "device", "source");
    addEach("volumes", "volume", "target");

    for (const auto& [key, option] : {std::pair("shm_size", "shm-size"),
                                      {"ipc", "ipc"},
                                      {"privileged", "privileged"},
                                      {"network_mode", "network"},
                                      {"runtime", "runtime"}}) {
      if (service_[key].isScalar()) {
        container_.add({option, filled(service_[key])});
      }
    }

    // These bring settings from elsewhere.
    if (service_["extends"].present() || service_["volumes_from"].present()) {
      container_.add({"", Value::of(shell::Hole(), service_.origin)});
    }
    const Node& reserved = service_.at("/deploy/resources/reservations/devices/0/driver");
    if (reserved.text() == "nvidia" || service_["gpus"].present()) {
      container_.add({"gpus", {"all", service_.origin.key()}});
    }

    shell::Values words = commandIn(service_["entrypoint"]);
    if (service_["entrypoint"].present()) {
      container_.add({"entrypoint", {}});
    }
    std::ranges::move(commandIn(service_["command"]), std::back_inserter(words));

    container_.setImage(service_["image"].isScalar() ? filled(service_["image"])
                                                     : Value::of(shell::Hole(), {}));
    container_.add({"detach", {"true"}});
    return std::move(container_).running(std::move(words), service_.key());
  }

 private:
  Value filled(const Node& scalar) { return interpolator_.filled(valueOfScalar(scalar)); }

  /// An item is a text, or a map with that text under `longKey`.
  void addEach(std::string_view key, const std::string& option, std::string_view longKey) {
    for (const Node& item : containers::valuesOfOption(service_[key])) {
      container_.add({option, filled(item.isObject() ? item[longKey] : item)});
    }
  }

  void addVariables() {
    const Node& variables = service_["environment"];
    for (const Node& variable : variables) {
      Value word{variables.isObject() ? variable.key() + (variable.isNull() ? "" : "=") : "",
                 variable.origin.key()};
      word.append(variable.isNull() ? Value() : filled(variable));
      container_.add({"env", std::move(word)});
    }
  }

  shell::Values commandIn(const Node& command) {
    if (!command.isArray()) {
      return wordsOfCommand(filled(command));
    }

    shell::Values words;
    for (const Node& word : command) {
      words.push_back(filled(word));
    }
    return words;
  }

  const Node& service_;
  Interpolator& interpolator_;
  ContainerBuilder container_;
};

Node envFileBeside(const Source& file, const Reader& reader) {
  const std::string path = joinPath(parentPath(file.name()), ".env");
  Findings ignored;
  const SourcePtr source = reader.status(path) ? readSource(reader, path, {}, ignored) : nullptr;
  return source ? parseEnvFile(source, ignored) : Node();
}

}  // namespace

Value valueOfScalar(const Node& scalar) {
  Value value{.text = scalar.text(), .origin = scalar.origin, .isVerbatim = true};
  if (scalar.isScalar() && scalar.origin.source &&
      value.text.find_first_of(" \n") != std::string::npos) {
    value.anchors = {{0, 0, sourceOfScalar(scalar)}};
  }
  return value;
}

ComposeReading readCompose(const Node& file, const ReadSetup& setup) {
  if (!file["services"].isObject()) {
    return {};
  }

  Interpolator interpolator(setup.variables,
                            envFileBeside(*file["services"].origin.source, setup.reader));
  ComposeReading reading;
  for (const Node& service : file["services"]) {
    reading.services.push_back(ServiceReader(service, interpolator).read());

    // Services under different profiles may never run together.
    if (service["profiles"].present()) {
      reading.services.back().site->host = service.key();
    }
  }

  reading.assumed.assign(interpolator.assumed.begin(), interpolator.assumed.end());
  return reading;
}

}  // namespace moeconf::forms
