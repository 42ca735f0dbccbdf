// Looks up the names of expressions. settings_evaluate.cpp has their operators.
#include "runtimes/vllm/settings.hpp"

#include <stdexcept>

#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/relations.hpp"
#include "runtimes/vllm/role_flags.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kConnectorPrefix = "connector.";
constexpr std::string_view kNeedsPrefix = "needs.";

const Node& unknownValue() {
  static const Node kUnknown(Node::Kind::Unknown);
  return kUnknown;
}

bool isOptionName(std::string_view name) {
  return name.starts_with("--") || name.starts_with('$');
}

/// Everything below an unknown value is unknown too.
const Node& atDottedPath(const Node& tree, std::string_view path) {
  const std::size_t dot = path.find('.');
  const Node& member = tree.isUnknown() ? tree : tree[path.substr(0, dot)];
  if (dot == std::string_view::npos || !member.present()) {
    return member;
  }
  return atDottedPath(member, path.substr(dot + 1));
}

const Node& ofConnector(const Node& flags, std::string_view name) {
  return atDottedPath(transferConfig(flags), name.substr(kConnectorPrefix.size()));
}

Setting givenAs(std::string_view name, const Node& value, OptionType type) {
  Setting setting = Setting::of(value, type);
  if (setting.isKnown() && setting.kind != Setting::Kind::Null) {
    setting.source = &value;
    setting.name = name;
  }
  return setting;
}

/// A variable is text, whatever a spec's YAML made of it.
Setting givenVariable(std::string_view name, const Node& value, OptionType type) {
  if (!value.isScalar()) {
    return {};
  }

  Setting setting = Setting::of(Node(value.text()), type);
  setting.source = setting.isKnown() ? &value : nullptr;
  setting.name = name;
  return setting;
}

Setting defaultOf(const OptionRow* row) {
  const auto text = row != nullptr ? row->attribute("default") : std::nullopt;
  if (!text) {
    return Setting::null();
  }

  const bool isVariable = row->name().starts_with('$');
  return Setting::of(isVariable ? Node(*text) : Node::plain(std::string(*text), {}), typeOf(*row));
}

// Facts.

template <Int ModelShape::*member>
Setting shapeFact(const Deployment& deployment, const Role& /*role*/) {
  const auto& shape = deployment.model.shape;
  return shape ? Setting::ofNumber(static_cast<double>((*shape).*member)) : Setting();
}

Setting attentionFact(const Deployment& deployment, const Role& /*role*/) {
  if (!deployment.model.shape) {
    return {};
  }

  switch (deployment.model.shape->attention) {
    case Attention::Gqa:
      return Setting::ofText("gqa");
    case Attention::Mla:
      return Setting::ofText("mla");
    case Attention::SparseMla:
      return Setting::ofText("sparse");
    case Attention::Compressed:
      return Setting::ofText("compressed");
  }
  return {};
}

Setting quantizationFact(const Deployment& deployment, const Role& /*role*/) {
  const Fact<Quantization>& quantization = deployment.model.quantization;
  return quantization ? Setting::ofText(nameOf(*quantization)) : Setting();
}

template <auto member>
Setting outlineFact(const Deployment& deployment, const Role& /*role*/) {
  const auto& outline = deployment.model.outline;
  return outline ? Setting::of(Node((*outline).*member), OptionType::Any) : Setting();
}

template <auto member>
Setting hardwareFact(const Deployment& deployment, const Role& /*role*/) {
  const Hardware* hardware = deployment.hardware;
  return hardware != nullptr ? Setting::of(Node(hardware->*member), OptionType::Any) : Setting();
}

Setting roleFact(const Deployment& /*deployment*/, const Role& role) {
  const bool mayHideConnector = role.mayHaveMoreOptions && role.kind == RoleKind::Mixed;
  return kindIsKnown(role) && !mayHideConnector ? Setting::ofText(role.name()) : Setting();
}

Setting titleFact(const Deployment& deployment, const Role& /*role*/) {
  const Model& model = deployment.model;
  if (model.profile == nullptr) {
    return {};
  }
  return Setting::ofText(model.profile->ids.size() == 1 ? model.profile->ids.front()
                                                        : model.profile->title);
}

Setting specFact(const Deployment& deployment, const Role& /*role*/) {
  return Setting::ofBool(deployment.engine.writtenAs == WrittenAs::Spec);
}

/// It is not counted among the values that were read, because the user did not give it.
Setting neededSetting(const Deployment& deployment, std::string_view name) {
  const Node& needs = deployment.modelNeeds();
  if (!needs.present()) {
    return {};
  }

  const Node& value = atDottedPath(needs, name.substr(kNeedsPrefix.size()));
  Setting setting = Setting::of(value, OptionType::Any);
  setting.source = value.isContainer() ? &value : nullptr;
  return setting;
}

struct NamedFact {
  std::string_view name;
  Setting (*value)(const Deployment&, const Role&);
};

constexpr auto kFacts = std::to_array<NamedFact>({
    {"role", roleFact},
    {"spec", specFact},
    {"model.name", titleFact},
    {"model.type", outlineFact<&ModelOutline::type>},
    {"model.hybrid", outlineFact<&ModelOutline::isHybrid>},
    {"model.attention", attentionFact},
    {"model.quantization", quantizationFact},
    {"model.experts", shapeFact<&ModelShape::experts>},
    {"model.layers", shapeFact<&ModelShape::layers>},
    {"model.mtpLayers", shapeFact<&ModelShape::mtpLayers>},
    {"model.heads", shapeFact<&ModelShape::heads>},
    {"model.kvHeads", shapeFact<&ModelShape::kvHeads>},
    {"model.indexTopK", shapeFact<&ModelShape::indexTopK>},
    {"hardware.generation", hardwareFact<&Hardware::generation>},
    {"hardware.fp8", hardwareFact<&Hardware::fp8>},
    {"hardware.devices", hardwareFact<&Hardware::devicesPerNode>},
});

}  // namespace

bool isSettingName(std::string_view name) {
  if (isOptionName(name)) {
    return newestRow(name) != nullptr;
  }
  return oneOf(name, {"it", "true", "false", "null"}) || name.starts_with(kConnectorPrefix) ||
         name.starts_with(kNeedsPrefix) || std::ranges::count(kFacts, name, &NamedFact::name) > 0 ||
         findTerm(name) != nullptr;
}

Settings::Settings(const Deployment& deployment, const Role& role, Node placement)
    : deployment_(deployment),
      role_(role),
      release_(releaseOf(deployment)),
      flags_(flagsOf(deployment, role)) {
  for (Node& flag : placement) {
    const std::string name = flag.key();
    flags_.set(name, std::move(flag));
  }

  // In a spec a null removes a key, but in a command it is a value.
  if (deployment.engine.writtenAs == WrittenAs::EngineFiles) {
    for (const Node& option : role.options) {
      if (Node* flag = flags_.find(option.key()); flag != nullptr && option.isObject()) {
        merge(*flag, option, Nulls::Keep);
      }
    }
  }

  if (role.moeEp.given() && !role.moeEp) {
    flags_.set("enable-expert-parallel", role.moeEp.node());
  }

  // Where only a draft model is named, vLLM guesses the method from it.
  if (role.speculativeMethod.is("draft_model") && !role.speculativeMethod.origin.source) {
    flags_.takeAt("/speculative-config/method");
  }

  // A spec's role gets its connector only when its processes are planned.
  const bool lacksConnector = !flags_[kTransferFlag]["kv_connector"].present() && kindIsKnown(role);
  if (role.kind != RoleKind::Mixed && lacksConnector && deployment.kvConnector) {
    flags_.setAt(formatted("/{}/kv_connector", kTransferFlag), deployment.kvConnector.node());
  }
}

const Node& Settings::written(std::string_view name) const {
  if (name.starts_with('$')) {
    return role_.env.present() ? role_.env[name.substr(1)] : unknownValue();
  }

  const std::string_view path = name.substr(2);
  const Node& value = atDottedPath(flags_, path);
  if (value.present() || !role_.mayHaveMoreOptions) {
    return value;
  }
  return flags_[path.substr(0, path.find('.'))].present() ? value : unknownValue();
}

bool Settings::mayBeGiven(std::string_view name) const {
  if (isOptionName(name)) {
    return written(name).present();
  }
  if (name.starts_with(kConnectorPrefix)) {
    return ofConnector(flags_, name).present();
  }

  const Expression* term = findTerm(name);
  return term != nullptr && mayBeGiven(*term);
}

bool Settings::mayBeGiven(const Expression& expression) const {
  if (expression.operation == Operation::Name) {
    return mayBeGiven(expression.word);
  }
  return std::ranges::any_of(expression.operands,
                             [&](const Expression& each) { return mayBeGiven(each); });
}

Setting Settings::option(std::string_view name) const {
  const OptionRow* row = rowFor(name, release_);
  if (row == nullptr || !isRead(*row)) {
    return Setting::null();
  }

  const Node& value = written(name);
  if (!value.present()) {
    return defaultOf(row);
  }
  if (name.starts_with('$')) {
    return givenVariable(name, value, typeOf(*row));
  }
  if (value.text() == "None" && !contains(name, ".")) {
    return Setting::null();
  }
  return givenAs(name, value, typeOf(*row));
}

Setting Settings::named(std::string_view name, Scope& scope) const {
  if (name == "it") {
    return scope.subject;
  }
  if (name == "true" || name == "false") {
    return Setting::ofBool(name == "true");
  }
  if (name == "null") {
    return Setting::null();
  }

  if (isOptionName(name) || name.starts_with(kConnectorPrefix)) {
    Setting setting = isOptionName(name)
                          ? option(name)
                          : givenAs(name, ofConnector(flags_, name), OptionType::Any);
    if (setting.source != nullptr) {
      scope.read.emplace_back(*setting.source);
    }
    return setting;
  }

  if (name.starts_with(kNeedsPrefix)) {
    return neededSetting(deployment_, name);
  }
  if (const auto* fact = std::ranges::find(kFacts, name, &NamedFact::name); fact != kFacts.end()) {
    return fact->value(deployment_, role_);
  }
  if (const Expression* term = findTerm(name)) {
    return evaluate(*term, scope);
  }
  throw std::logic_error(formatted("{} is no option, term or fact", name));
}

Setting Settings::operator[](std::string_view name) const {
  Scope scope;
  return named(name, scope);
}

}  // namespace moeconf::vllm
