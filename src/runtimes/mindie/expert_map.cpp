#include "runtimes/mindie/expert_map.hpp"

#include "document/json_stream.hpp"

namespace moeconf::mindie {

std::optional<ExpertMap> readExpertMap(const Node& path, const Reader& reader) {
  const auto stream = path.text().starts_with('/') ? reader.open(path.text()).stream : nullptr;
  if (!stream) {
    return std::nullopt;
  }
  ExpertMap map;
  std::optional<Int> declaredLayers;
  const auto failure = streamJson(*stream, [&](const JsonPath& keys, const std::string& value) {
    if (keys == JsonPath{"moe_layer_count"}) {
      declaredLayers = parseInteger(value);
    }
    if (keys.size() == 3 && keys[2] == "device_count") {
      const Int devices = parseInteger(value).value_or(0);
      if (map.layers++ > 0 && devices != map.devices) {
        map.flaw = "its layers differ in device_count";
      }
      map.devices = devices;
    }
    if (keys.size() == 6 && keys[4] == "device_expert") {
      map.expertsPerDevice = std::max(map.expertsPerDevice, parseInteger(keys[5]).value_or(0) + 1);
    }
  });
  if (declaredLayers != map.layers || map.layers == 0) {
    map.flaw = "its moe_layer_count does not match its layer_list";
  }
  if (failure) {
    map.flaw = "it is " + *failure;
  }
  return map;
}

}  // namespace moeconf::mindie
