#include "launchers/containers/devices.hpp"

#include <numeric>

#include "catalog/hardware_catalog.hpp"

namespace moeconf::containers {
namespace {

std::optional<Int> idOfDeviceFile(std::string_view path) {
  for (const Hardware* hardware : hardwareFamilies()) {
    const std::string& prefix = hardware->deviceFilePrefix;
    if (path.starts_with(prefix) && allDigits(path.substr(prefix.size()))) {
      return parseInteger(path.substr(prefix.size()));
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Int> deviceIdsOf(const Container& container) {
  const Int count = std::clamp<Int>(container.deviceCount.valueOr(0), 0, mostDevicesPerNode());
  std::vector<Int> ids(static_cast<std::size_t>(count));
  std::iota(ids.begin(), ids.end(), 0);

  for (const Text& file : container.deviceFiles) {
    const std::optional<Int> id = idOfDeviceFile(file.valueOr(""));
    if (id && !holds(ids, *id)) {
      ids.push_back(*id);
    }
  }
  std::ranges::sort(ids);
  return ids;
}

void forEachDeviceList(File& file, const std::function<void(Node& list)>& action) {
  const auto visitVariables = [&](Node* variables) {
    Node* list = variables != nullptr ? variables->find(kVisibleDevices) : nullptr;
    if (list != nullptr && list->isScalar()) {
      action(*list);
    }
  };

  if (file.format == FileFormat::Env) {
    visitVariables(&file.tree);
  }
  if (Node* processes = file.tree.find("processes")) {
    for (Node& process : *processes) {
      visitVariables(process.find("env"));
    }
  }
  for (ShellCommand& command : file.commands) {
    visitVariables(&command.env);
  }
}

void renumber(Node& list, const std::function<Int(Int)>& renumbered) {
  Strings words;
  bool changes = false;
  for (const std::string_view word : split(list.text(), ", ")) {
    const std::optional<Int> id = parseInteger(word);
    words.push_back(id ? std::to_string(renumbered(*id)) : std::string(word));
    changes = changes || words.back() != word;
  }

  if (changes) {
    list.become({join(words, ","), list.origin});
  }
}

}  // namespace moeconf::containers
