#include "spec/setting.hpp"

#include "document/pasted_finder.hpp"
#include "document/secrets.hpp"
#include "document/yaml.hpp"
#include "spec/normalise.hpp"
#include "spec/scalars.hpp"

namespace moeconf {
namespace {

/// Splits `patch.FILE./json/pointer`, whose file name and pointer may hold dots of their own.
std::optional<Strings> patchKeys(std::string_view path) {
  const std::size_t firstDot = path.find('.');
  const std::size_t dotBeforePointer = path.find("./");
  const bool hasFileAndPointer =
      dotBeforePointer != std::string_view::npos && dotBeforePointer > firstDot;
  if (!hasFileAndPointer || folded(path.substr(0, firstDot)) != "patch") {
    return std::nullopt;
  }

  const std::string_view file = path.substr(0, dotBeforePointer).substr(firstDot + 1);
  const std::string_view pointer = path.substr(dotBeforePointer + 1);
  return Strings{"patch", std::string(file), std::string(pointer)};
}

Strings settingKeys(std::string_view path) {
  if (auto keys = patchKeys(path)) {
    return std::move(*keys);
  }
  const auto keys = split(path, ".");
  return {keys.begin(), keys.end()};
}

Origin settingOrigin(const Setting& setting) {
  Origin origin =
      Origin::in(std::make_shared<Source>(setting.flag, setting.path + "=" + setting.value), 0,
                 Standing::Flag);
  // As in a file, the value stands after its key, so that the two are different places.
  origin.offset = origin.keyOffset + 1;
  return origin;
}

/// Whether the text starts as a YAML map, list or quoted string does.
bool needsParsing(std::string_view text) {
  constexpr std::string_view kOpeners = "{[\"'";
  return !text.empty() && holds(kOpeners, text.front());
}

std::string pathAsMeant(const std::string& path, const Origin& origin, Findings& findings) {
  PasteFinder finder(path);
  finder.addInName(path);

  const Pastes pastes = finder.take();
  reportPastes(pastes, origin.key(), findings);
  return repaired(path, pastes);
}

std::string valueAsMeant(const std::string& value, const Origin& origin, Findings& findings) {
  PasteFinder finder(value);
  finder.addInValue(value);

  const Pastes pastes = finder.take();
  reportPastes(pastes, origin, findings);
  return repaired(value, pastes);
}

Node settingValue(const Setting& setting, const Origin& origin, Findings& findings) {
  if (!setting.structured) {
    return {valueAsMeant(setting.value, origin, findings), origin};
  }
  if (!needsParsing(setting.value)) {
    return Node::plain(valueAsMeant(setting.value, origin, findings), origin);
  }

  Findings syntax;
  Node value = parseDocument(std::make_shared<Source>("", setting.value, Storage{}), syntax);
  if (syntax.failed()) {
    findings.add("invalid-value", {origin}, syntax.diagnostics().front().message);
    return unknownAt(origin);
  }
  return value;
}

}  // namespace

Setting parseSetting(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    return {.flag = "--set " + masked(assignment), .structured = true};
  }

  const std::string path = assignment.substr(0, equals);
  return {.flag = "--set " + masked(path),
          .path = path,
          .value = assignment.substr(equals + 1),
          .structured = true};
}

Node settingLayer(const Setting& setting, Findings& findings) {
  const Origin origin = settingOrigin(setting);
  const Strings keys = settingKeys(pathAsMeant(setting.path, origin, findings));
  if (keys.empty() || keys.size() > kMaxDepth) {
    const auto pasted = pastedIn(setting.flag);
    findings.add("invalid-value", {origin},
                 "expected a key path and a value, such as decode.tp=2" +
                     (pasted ? ", but this has " + described(*pasted) : ""));
    return Node::object();
  }

  Node layer;
  layer.setAt(pointerOf(keys), settingValue(setting, origin, findings));
  return normalise(layer.stamped(origin), specFields(), "", findings);
}

}  // namespace moeconf
