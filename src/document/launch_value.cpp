#include "document/launch_value.hpp"

#include "document/print.hpp"

namespace moeconf {
namespace {

bool isExtensionPart(const Node& part) {
  return oneOf(part.key(), {kPrependKey, kAppendKey, kSeparatorKey});
}

std::optional<LaunchValue> extensionIn(const Node& form) {
  const bool addsText = form[kPrependKey].present() || form[kAppendKey].present();
  if (!addsText || !std::ranges::all_of(form, &Node::isScalar)) {
    return std::nullopt;
  }

  Extension extension{.prepend = form[kPrependKey].text(), .append = form[kAppendKey].text()};
  if (const Node& separator = form[kSeparatorKey]; separator.present()) {
    extension.separator = separator.text();
  }
  return extension;
}

/// The name is printed into scripts without quotes, so nothing but a name will do.
std::optional<LaunchValue> variableIn(const Node& name) {
  if (!isVariableName(name.text())) {
    return std::nullopt;
  }
  return FromEnv{name.text()};
}

std::optional<LaunchValue> secretIn(const Node& secret) {
  const Node& name = secret[kSecretNameKey];
  const Node& key = secret[kSecretKeyKey];
  if (secret.size() != 2 || !name.isScalar() || !key.isScalar()) {
    return std::nullopt;
  }
  return FromSecret{.name = name.text(), .key = key.text()};
}

/// One extension that does what `inner` and then `outer` do. Both have the same separator.
Extension combined(const Extension& inner, const Extension& outer) {
  const Extension front{.prepend = outer.prepend, .separator = outer.separator};
  const Extension back{.append = outer.append, .separator = outer.separator};
  return {.prepend = front.around(inner.prepend),
          .append = back.around(inner.append),
          .separator = outer.separator};
}

Node formTree(const Extension& extension) {
  Node form = Node::object();
  if (!extension.prepend.empty() || extension.append.empty()) {
    form.set(kPrependKey, extension.prepend);
  }
  if (!extension.append.empty()) {
    form.set(kAppendKey, extension.append);
  }
  if (extension.separator != kPathSeparator) {
    form.set(kSeparatorKey, extension.separator);
  }
  return form;
}

Node formTree(const FromEnv& reference) {
  return Node::object({{kFromEnvKey, reference.variable}});
}

Node formTree(const FromSecret& secret) {
  return Node::object({{kFromSecretKey, Node::object({{kSecretNameKey, secret.name},
                                                      {kSecretKeyKey, secret.key}})}});
}

std::string flowYaml(const Node& node) {
  if (!node.isObject()) {
    return std::string(trim(toYaml(node)));
  }

  Strings members;
  for (const Node& member : node) {
    members.push_back(formatted("{}: {}", member.key(), flowYaml(member)));
  }
  return formatted("{{{}}}", join(members, ", "));
}

}  // namespace

std::string Extension::around(std::string_view inherited) const {
  Strings parts{prepend, std::string(inherited), append};
  std::erase(parts, "");
  return join(parts, separator);
}

std::optional<FormKind> formKindOf(const Node& node) {
  if (!node.isObject() || node.size() == 0) {
    return std::nullopt;
  }

  const std::string& firstKey = node.begin()->key();
  if (node.size() == 1 && firstKey == kFromEnvKey) {
    return FormKind::FromEnv;
  }
  if (node.size() == 1 && firstKey == kFromSecretKey) {
    return FormKind::FromSecret;
  }
  if (std::ranges::all_of(node, isExtensionPart)) {
    return FormKind::Extension;
  }
  return std::nullopt;
}

bool isReference(const Node& node) {
  const std::optional<FormKind> kind = formKindOf(node);
  return kind == FormKind::FromEnv || kind == FormKind::FromSecret;
}

std::optional<LaunchValue> launchValueOf(const Node& node) {
  const std::optional<FormKind> kind = formKindOf(node);
  if (!kind) {
    return std::nullopt;
  }

  switch (*kind) {
    case FormKind::Extension:
      return extensionIn(node);
    case FormKind::FromEnv:
      return variableIn(node[kFromEnvKey]);
    case FormKind::FromSecret:
      return secretIn(node[kFromSecretKey]);
  }
  return std::nullopt;
}

bool isLaunchValue(const Node& node) {
  return launchValueOf(node).has_value();
}

Node launchNode(const LaunchValue& value, const Origin& origin) {
  return std::visit([](const auto& form) { return formTree(form); }, value).stamped(origin);
}

std::string spelling(const LaunchValue& value) {
  return flowYaml(launchNode(value));
}

void mergeVariables(Node& base, const Node& over) {
  if (!over.isObject()) {
    return;
  }

  Node upper = over;
  for (Node& variable : upper) {
    const auto outer = launchValueAs<Extension>(variable);
    if (!outer || !isLaunchValue(base[variable.key()])) {
      continue;
    }

    const auto inner = launchValueAs<Extension>(base.take(variable.key()));
    if (inner && inner->separator == outer->separator) {
      variable.become(launchNode(combined(*inner, *outer), variable.origin));
    } else {
      variable.become(Node(Node::Kind::Unknown, variable.origin));
    }
  }
  merge(base, std::move(upper), Nulls::Keep);
}

}  // namespace moeconf
