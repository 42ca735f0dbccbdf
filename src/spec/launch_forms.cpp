#include "spec/launch_forms.hpp"

#include "document/launch_value.hpp"
#include "document/unicode.hpp"
#include "spec/scalars.hpp"

namespace moeconf {
namespace {

const Strings& formKeys() {
  static const Strings kKeys{std::string(kPrependKey), std::string(kAppendKey),
                             std::string(kSeparatorKey), std::string(kFromEnvKey),
                             std::string(kFromSecretKey)};
  return kKeys;
}

/// As elsewhere in a spec, letter case, `_` and `-` do not count.
std::optional<std::string> keyAmong(const Strings& keys, std::string_view written) {
  const auto found = std::ranges::find(keys, folded(written), folded);
  if (found == keys.end()) {
    return std::nullopt;
  }
  return *found;
}

Node refusePart(const Node& part, std::string message, std::string help, Findings& findings) {
  findings.add("invalid-value", {part}, std::move(message)).help(std::move(help));
  return unknownAt(part.origin);
}

Node partText(const Node& part, const std::string& name, Findings& findings) {
  if (!part.isScalar()) {
    return wrongShape(part, name, "text", findings);
  }

  const bool isOneLine = !holds(part.text(), '\0') && !containsAny(part.text(), {"\r", "\n"});
  if (!isUtf8(part.text()) || !isOneLine) {
    return wrongShape(part, name, "one line of UTF-8 text", findings);
  }
  return {part.text(), part.origin};
}

Node separatorPart(const Node& part, const std::string& name, Findings& findings) {
  const std::string& text = part.text();
  if (!text.empty() && text.find_first_not_of(kSeparatorCharacters) == std::string::npos) {
    return part;
  }
  return refusePart(part, formatted("{} cannot be {}", name, shown(part)),
                    "use ':', ';', ',', '|' or a space, in quotes", findings);
}

/// The value is not repeated, because it may be the secret itself.
Node variablePart(const Node& part, const std::string& name, Findings& findings) {
  const bool isSwitch = part.boolean().has_value();
  if (isVariableName(part.text()) && !isSwitch) {
    return {part.text(), part.origin};
  }

  std::string help = "use letters, digits and _, and no digit first";
  if (isSwitch) {
    help = "name the variable to read, as in {fromEnv: HF_TOKEN}";
  } else if (part.text().starts_with('$')) {
    help = "write the name alone, without $ and braces";
  }
  return refusePart(part, formatted("{} must be the name of a variable", name), std::move(help),
                    findings);
}

/// Kubernetes allows lower case, digits, `-` and `.` in a Secret's name. A key may also have upper
/// case and `_`.
Node secretPart(const Node& part, std::string_view key, const std::string& name,
                Findings& findings) {
  const std::string& text = part.text();
  if (key == kSecretNameKey && !(madeOf(text, "-.") && text == lower(text))) {
    return refusePart(part, formatted("{} must be the name of a Secret", name),
                      "use lower-case letters, digits, - and .", findings);
  }
  if (!madeOf(text, "-._")) {
    return refusePart(part, formatted("{} must be a key of a Secret", name),
                      "use letters, digits, -, _ and .", findings);
  }
  return {text, part.origin};
}

void reportStrayKey(const Node& part, const Strings& keys, const std::string& name,
                    Findings& findings) {
  const bool lacksSpace = contains(part.key(), ":");
  findings
      .add("unknown-key", {part.origin.key()},
           formatted("unknown key {} in {}", inQuotes(part.key()), name))
      .help(lacksSpace ? "is a space missing after a colon?" : suggestion(part.key(), keys));
}

using PartReader = Node (*)(const Node& part, std::string_view key, const std::string& name,
                            Findings& findings);

/// A map that may have only these keys. The first mistake makes all of it unknown.
Node mapWithKeys(const Node& given, const Strings& keys, PartReader readPart,
                 const std::string& name, Findings& findings) {
  Node map(Node::Kind::Object, given.origin);
  for (const Node& part : given) {
    const std::optional<std::string> key = keyAmong(keys, part.key());
    if (!key) {
      reportStrayKey(part, keys, name, findings);
      return unknownAt(given.origin);
    }

    const std::string partName = formatted("{}.{}", name, *key);
    if (map[*key].present()) {
      findings.add("duplicate-key", {part.origin.key()}, partName + " is given twice")
          .help("keep one");
      return unknownAt(given.origin);
    }

    Node value = part.isBlank() ? blankValue(part, partName, findings)
                                : readPart(part, *key, partName, findings);
    if (value.isUnknown()) {
      return unknownAt(given.origin);
    }
    map.set(*key, std::move(value));
  }
  return map;
}

Node formPart(const Node& part, std::string_view key, const std::string& name, Findings& findings) {
  if (part.isUnknown()) {
    return part;
  }
  if (key == kFromEnvKey) {
    return variablePart(part, name, findings);
  }
  if (key == kSeparatorKey) {
    return separatorPart(part, name, findings);
  }

  if (key == kFromSecretKey) {
    if (!part.isObject()) {
      return refusePart(part, name + " must be a map", "write {name: NAME, key: KEY}", findings);
    }
    const Strings keys{std::string(kSecretNameKey), std::string(kSecretKeyKey)};
    return mapWithKeys(part, keys, secretPart, name, findings);
  }

  // A null removes what an earlier layer put on this side.
  return part.isNull() ? Node("", part.origin) : partText(part, name, findings);
}

/// Whether a map under an option is probably meant as a form, and not as the engine's own JSON.
bool meansForm(const Node& value) {
  if (!value.isObject() || value.size() == 0) {
    return false;
  }

  const Strings referenceKeys{std::string(kFromEnvKey), std::string(kFromSecretKey)};
  const auto meansReference = [&](const Node& part) {
    const std::string_view key = std::string_view(part.key()).substr(0, part.key().find(':'));
    return nearest(key, referenceKeys).has_value();
  };
  return formKindOf(value).has_value() || std::ranges::any_of(value, meansReference);
}

void normaliseOptionForm(Node& value, const std::string& name, Findings& findings) {
  if (!meansForm(value)) {
    return;
  }

  value.become(normaliseForm(value, name, findings));
  if (formKindOf(value) == FormKind::Extension) {
    value.become(refusePart(value, formatted("{} is an option, so it inherits no value", name),
                            "write the whole value; prepend and append work under env", findings));
  }
}

}  // namespace

Node normaliseForm(const Node& given, const std::string& name, Findings& findings) {
  Node form = mapWithKeys(given, formKeys(), formPart, name, findings);
  if (form.isUnknown() || formKindOf(form)) {
    return form;
  }

  const std::string help = "use prepend and append, or fromEnv, or fromSecret";
  if (form.size() == 0) {
    return refusePart(given, name + " is an empty map", "give text, or " + help, findings);
  }
  return refusePart(given,
                    formatted("{} cannot have {} together", name, listed(form.keys(), "and")), help,
                    findings);
}

Node completeForm(const Node& form, const std::string& name, Findings& findings) {
  const std::optional<FormKind> kind = formKindOf(form);
  if (!kind || isLaunchValue(form)) {
    return form;
  }

  if (kind == FormKind::Extension) {
    findings.add("missing-value", {form}, name + " has a separator, but nothing to add")
        .help("add prepend or append");
  } else {
    findings.add("missing-value", {form}, name + ".fromSecret needs both name and key")
        .help("write {fromSecret: {name: NAME, key: KEY}}");
  }
  return unknownAt(form.origin);
}

void normaliseFormsOfOption(Node& option, const std::string& name, Findings& findings) {
  if (!option.isArray()) {
    normaliseOptionForm(option, name, findings);
    return;
  }
  for (Node& item : option) {
    normaliseOptionForm(item, name, findings);
  }
}

void completeForms(Node& map, const std::string& name, Findings& findings) {
  for (Node& value : map) {
    if (formKindOf(value)) {
      const std::string path = map.isArray() ? name : formatted("{}.{}", name, value.key());
      value.become(completeForm(value, path, findings));
    } else if (value.isArray() && std::ranges::any_of(value, isReference)) {
      completeForms(value, formatted("{}.{}", name, value.key()), findings);
    }
  }
}

}  // namespace moeconf
