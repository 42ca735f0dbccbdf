// An expert map has this form:
//
//   {"moe_layer_count": 58,
//    "layer_list": [{"device_count": 32, "device_list": [{"device_expert": [0, 1, 2]}]}]}
#include "runtimes/mindie/expert_map.hpp"

#include "document/json_stream.hpp"

namespace moeconf::mindie {
namespace {

/// `layer_list/<layer>/device_count`
bool isDeviceCount(const JsonPath& keys) {
  return keys.size() == 3 && keys[2] == "device_count";
}

/// `layer_list/<layer>/device_list/<device>/device_expert/<position>`
bool isExpertOfDevice(const JsonPath& keys) {
  return keys.size() == 6 && keys[4] == "device_expert";
}

void addLayer(ExpertMap& map, Int devices) {
  if (map.layers > 0 && devices != map.devices) {
    map.flaw = "its layers differ in device_count";
  }
  map.devices = devices;
  ++map.layers;
}

}  // namespace

std::optional<ExpertMap> readExpertMap(const Node& path, const Reader& reader) {
  if (!path.text().starts_with('/')) {
    return std::nullopt;
  }
  const OpenedFile file = reader.open(path.text());
  if (!file.stream) {
    return std::nullopt;
  }

  ExpertMap map;
  std::optional<Int> declaredLayers;
  const auto readValue = [&](const JsonPath& keys, const std::string& value) {
    if (keys == JsonPath{"moe_layer_count"}) {
      declaredLayers = parseInteger(value);
    } else if (isDeviceCount(keys)) {
      addLayer(map, parseInteger(value).value_or(0));
    } else if (isExpertOfDevice(keys)) {
      const Int position = parseInteger(keys.back()).value_or(0);
      map.expertsPerDevice = std::max(map.expertsPerDevice, position + 1);
    }
  };

  if (const auto failure = streamJson(*file.stream, readValue)) {
    map.flaw = "it is " + *failure;
  } else if (declaredLayers != map.layers || map.layers == 0) {
    map.flaw = "its moe_layer_count does not match its layer_list";
  }
  return map;
}

}  // namespace moeconf::mindie
