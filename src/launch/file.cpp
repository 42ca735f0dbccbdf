#include "launch/file.hpp"

#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "document/print.hpp"
#include "shell/env_file.hpp"

namespace moeconf {
namespace {

std::string envFileText(const Node& variables) {
  std::string text;
  for (const Node& variable : variables) {
    if (isLaunchValue(variable)) {
      text += formatted("# {} is set by the start script.\n", variable.key());
    } else {
      text += envFileLine(variable.key(), variable.text());
    }
  }
  return text;
}

}  // namespace

std::string textOf(const File& file) {
  if (file.source) {
    return file.source->text();
  }

  switch (file.format) {
    case FileFormat::Json:
      return toJson(file.tree);
    case FileFormat::Env:
      return envFileText(file.tree);
    case FileFormat::Script:
    case FileFormat::ContainerScript:
    case FileFormat::ContainerYaml:
      return file.print(file.tree);
  }
  return {};
}

std::string hostFile(const Host& host, std::string_view file) {
  return formatted("hosts/{}/{}", host.name, file);
}

bool isHostFolder(const std::string& folder) {
  return baseName(parentPath(folder)) == "hosts";
}

}  // namespace moeconf
