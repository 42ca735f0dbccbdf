#include "document/launch_value.hpp"

#include "document/print.hpp"

namespace moeconf {
namespace {

std::optional<LaunchValue> extensionIn(const Node& form) {
  const bool hasOnlyItsKeys = std::ranges::all_of(form, [](const Node& part) {
    return part.isScalar() && oneOf(part.key(), {kPrependKey, kAppendKey, kSeparatorKey});
  });
  const bool addsText = form[kPrependKey].present() || form[kAppendKey].present();
  if (!hasOnlyItsKeys || !addsText) {
    return std::nullopt;
  }

  Extension extension{.prepend = form[kPrependKey].text(), .append = form[kAppendKey].text()};
  if (const Node& separator = form[kSeparatorKey]; separator.present()) {
    extension.separator = separator.text();
  }
  return extension;
}

std::optional<LaunchValue> referenceIn(const Node& form) {
  if (form.size() != 1) {
    return std::nullopt;
  }

  // The name is printed into scripts without quotes.
  if (const Node& variable = form[kFromEnvKey]; isVariableName(variable.text())) {
    return FromEnv{variable.text()};
  }

  const Node& secret = form[kFromSecretKey];
  if (secret.size() == 2 && secret["name"].isScalar() && secret["key"].isScalar()) {
    return FromSecret{.name = secret["name"].text(), .key = secret["key"].text()};
  }
  return std::nullopt;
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
  return Node::object(
      {{kFromSecretKey, Node::object({{"name", secret.name}, {"key", secret.key}})}});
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

std::optional<LaunchValue> launchValueOf(const Node& node) {
  if (!node.isObject()) {
    return std::nullopt;
  }
  if (std::optional<LaunchValue> extension = extensionIn(node)) {
    return extension;
  }
  return referenceIn(node);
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

}  // namespace moeconf
