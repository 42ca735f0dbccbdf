#include "spec/open_maps.hpp"

#include "document/unicode.hpp"
#include "spec/launch_forms.hpp"
#include "spec/scalars.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kWritableText = "UTF-8 text without a zero byte";

bool isWritableText(std::string_view text) {
  return isUtf8(text) && !holds(text, '\0');
}

/// Whether the value is a number that is printed exactly as it was typed, without an exponent.
bool printsAsTyped(const Node& value) {
  if (const auto whole = value.integer()) {
    return std::to_string(*whole) == value.text();
  }
  const auto real = value.number();
  return real && numberText(*real) == value.text() && !contains(value.text(), "e");
}

Node variableValue(const Node& value, const std::string& name, Findings& findings) {
  if (value.isBlank()) {
    return blankValue(value, name, findings);
  }
  if (value.isNull() || value.isUnknown()) {
    return value;
  }

  if (value.isObject()) {
    return normaliseForm(value, name, findings);
  }
  if (!value.isScalar()) {
    return wrongShape(value, name, "a single value", findings);
  }
  if (!isWritableText(value.text())) {
    return wrongShape(value, name, kWritableText, findings);
  }

  if (printsAsTyped(value)) {
    return value;
  }
  return {value.text(), value.origin};
}

/// Replaces a value that cannot be passed on with an `Unknown` node.
void checkOptionValue(Node& value, const std::string& name, Findings& findings) {
  if (value.isPlain() && hasLeadingZero(value.text())) {
    findings
        .add("invalid-value", {value},
             formatted("{} under {} has a leading zero, so it is ambiguous", shown(value), name))
        .help("remove the zero, or put the value in quotes");
    value.become(unknownAt(value.origin));
  } else if (!isWritableText(value.text())) {
    value.become(wrongShape(value, name, kWritableText, findings));
  } else if (value.isBlank() && !value.key().empty()) {
    const std::string place = formatted("{} under {}", inQuotes(value.key()), name);
    value.become(blankValue(value, place, findings));
  }
}

Node checkedValues(Node tree, const std::string& name, Findings& findings) {
  tree.visit([&](Node& value) { checkOptionValue(value, name, findings); });
  return tree;
}

Node mountPath(const Node& path, Findings& findings) {
  return typedScalar(path, {.type = FieldType::HostPath}, "a mount", findings);
}

/// A null container path stays, to remove a mount.
void addMount(Node& mounts, const Node& hostPath, const Node& containerPath, Findings& findings) {
  const Node host = mountPath(hostPath, findings);
  if (host.isUnknown()) {
    return;
  }
  mounts.set(host.text(),
             containerPath.isNull() ? containerPath : mountPath(containerPath, findings));
}

/// `item` is `PATH` or `HOST:CONTAINER`.
void addListedMount(Node& mounts, const Node& item, Findings& findings) {
  const std::size_t colon = item.text().find(':');
  if (colon == std::string::npos) {
    addMount(mounts, item, item, findings);
    return;
  }

  const Node hostPath(item.text().substr(0, colon), item.origin);
  const Node containerPath(item.text().substr(colon + 1), item.origin);
  addMount(mounts, hostPath, containerPath, findings);
}

}  // namespace

Node normaliseEnv(const Node& given, const std::string& name, Findings& findings) {
  Node env(Node::Kind::Object, given.origin);
  for (const Node& entry : given) {
    const std::string& variable = entry.key();
    if (!isVariableName(variable)) {
      findings
          .add("invalid-value", {entry.origin.key()},
               formatted("{} is not a variable name", inQuotes(variable)))
          .help("use letters, digits and _, and no digit first");
      continue;
    }
    env.set(variable, variableValue(entry, formatted("{}.{}", name, variable), findings));
  }
  return env;
}

Node normaliseOptions(Node options, const std::string& name, Findings& findings) {
  for (Node& option : options) {
    if (option.isContainer()) {
      normaliseFormsOfOption(option, formatted("{}.{}", name, option.key()), findings);
    }
  }
  return checkedValues(std::move(options), name, findings);
}

Node normalisePatch(const Node& given, Findings& findings) {
  Node files = checkedValues(given, "patch", findings);
  files.visit([](Node& node) { node.origin.standing = Standing::Patch; });

  for (Node& file : files) {
    if (file.isScalar() || file.isArray()) {
      file.become(
          wrongShape(file, "patch." + file.key(), "a map from JSON Pointers to values", findings));
    }
  }
  return files;
}

Node normaliseTextMap(Node map, const std::string& name, Findings& findings) {
  for (Node& value : map) {
    const std::string place = formatted("{}.{}", name, value.key());
    if (value.isBlank()) {
      value.become(blankValue(value, place, findings));
    } else if (value.isContainer()) {
      value.become(wrongShape(value, place, "a single value", findings));
    } else if (value.isScalar()) {
      value.become({value.text(), value.origin});
    }
  }
  return map;
}

Node normaliseMounts(const Node& given, Findings& findings) {
  Node mounts(Node::Kind::Object, given.origin);
  if (given.isScalar()) {
    addListedMount(mounts, given, findings);
    return mounts;
  }

  for (const Node& entry : given) {
    if (given.isObject()) {
      addMount(mounts, Node(entry.key(), entry.origin.key()), entry, findings);
    } else {
      addListedMount(mounts, entry, findings);
    }
  }
  return mounts;
}

}  // namespace moeconf
