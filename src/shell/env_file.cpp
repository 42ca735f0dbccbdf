#include "shell/shell.hpp"

namespace moeconf {

Node parseEnvFile(const SourcePtr& source) {
  const std::string_view text = source->text();
  Node env(Node::Kind::Object, Origin::in(source, 0));

  for (const std::string_view line : split(text, "\n")) {
    const std::string_view content = trim(line);
    if (content.empty() || content.starts_with('#')) {
      continue;
    }

    const std::size_t equals = line.find('=');
    const std::string_view name = line.substr(0, equals);
    if (equals == std::string_view::npos || !isVariableName(name)) {
      return {};
    }

    const std::string_view value = line.substr(equals + 1);
    Origin origin = Origin::in(source, static_cast<std::size_t>(value.data() - text.data()));
    origin.keyOffset = static_cast<std::uint32_t>(name.data() - text.data());
    env.set(name, Node(value, std::move(origin)));
  }
  return env;
}

}  // namespace moeconf
