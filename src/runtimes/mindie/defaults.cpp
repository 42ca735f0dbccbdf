#include "runtimes/mindie/defaults.hpp"

#include "catalog/catalog.hpp"
#include "launch/completing.hpp"

namespace moeconf::mindie {
namespace {

constexpr std::string_view kCommonLayer = "all";
constexpr std::string_view kOlderLayer = "before 3.0";
constexpr std::string_view kCurrentLayer = "since 3.0";

}  // namespace

Defaults::Defaults(std::string_view path, const Deployment& deployment)
    : file_(builtIn(path)),
      generation_(deployment.hardware->generation),
      release_(deployment.hasOlderFormat() ? kOlderLayer : kCurrentLayer) {}

bool Defaults::coversHardware() const {
  return file_[generation_].present();
}

Node Defaults::section(std::string_view name) const {
  return layered(file_, {kCommonLayer, generation_, release_}, name);
}

Node Defaults::section(std::string_view name, RoleKind role) const {
  Node values = section(name);

  const std::string ownName = roleSection(role, name);
  for (const std::string_view layer : {kCommonLayer, generation_, release_}) {
    merge(values, file_[layer][ownName]);
  }
  return values;
}

const Node& Defaults::value(std::string_view sectionName, std::string_view pointer) const {
  for (const std::string_view layer : {release_, generation_}) {
    if (const Node& found = file_[layer][sectionName].at(pointer); found.present()) {
      return found;
    }
  }
  return file_[kCommonLayer][sectionName].at(pointer);
}

std::string roleSection(RoleKind role, std::string_view name) {
  return formatted("{} {}", nameOf(role), name);
}

Defaults runtimeDefaults(const Deployment& deployment) {
  return {"runtimes/mindie/defaults.json", deployment};
}

const Node& stockConfig(const Deployment& deployment) {
  const Node& file = builtIn("runtimes/mindie/server.json");
  if (!deployment.hasOlderFormat()) {
    return file[kCommonLayer]["config"];
  }

  static const Node kOlderConfig = layered(file, {kCommonLayer, kOlderLayer}, "config");
  return kOlderConfig;
}

}  // namespace moeconf::mindie
