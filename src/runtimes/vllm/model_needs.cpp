#include "runtimes/vllm/model_needs.hpp"

#include "launch/completing.hpp"
#include "runtimes/vllm/fit_defaults.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kDraftModel = "/speculative-config/model";
constexpr std::string_view kUsualMethod = "mtp";

/// Before this release, RoPE scaling had a flag of its own.
constexpr Version kRopeIsOverride{0, 12};

void addYarn(Node& options, const Deployment& deployment, const Role& role) {
  const Node& yarn = deployment.modelNeeds()["yarn"];
  const Model& model = deployment.model;
  const std::optional<Int> native = model.longestContext();
  if (!yarn.present() || !native || !role.maxSeqLen.above(*native)) {
    return;
  }

  // A config.json may have its own scaling, or be that of a variant with another context.
  const bool isScaled = model.weights.config.source && !model.weights.fixedContext;
  if (!isScaled && !role.maxSeqLen.above(yarnContext(yarn))) {
    options.setAt(
        deployment.before(kRopeIsOverride) ? "/rope-scaling" : "/hf-overrides/rope_parameters",
        yarn);
  }
}

bool needsDraftModel(std::string_view method) {
  return oneOf(method, {"eagle", "eagle3", "dflash", "draft_model", "medusa", "mlp_speculator"});
}

void completeMethod(const Deployment& deployment, Role& role) {
  const Text usual(deployment.modelNeeds()["draftMethod"]);
  const bool hasDraftModel = deployment.model.draftPath.given();
  const bool isUsable =
      usual && (needsDraftModel(*usual) ? hasDraftModel : deployment.takesNewerDefaults());
  if (isUsable) {
    role.speculativeMethod.fill(usual);
  }
  role.speculativeMethod.fill(std::string(kUsualMethod));
}

/// Returns whether the role takes the spec's draft model.
bool addDraftModel(const Deployment& deployment, Role& role, Findings& findings) {
  const Text& method = role.speculativeMethod;
  const Text& path = deployment.model.draftPath;
  if (!method || isMtpMethod(*method) || role.options.at(kDraftModel).present()) {
    return false;
  }

  if (path.given()) {
    role.options.setAt(kDraftModel, path.node());
  } else if (needsDraftModel(*method) && !role.mtp.origin.fromUser() &&
             isFromVendor(method.origin)) {
    findings
        .add("adjusted-default", {},
             formatted("the recipe drafts with {}, which needs weights of its own; without them, "
                       "it drafts no tokens",
                       *method))
        .help("set model.draftPath to the folder of the draft model");
    role.mtp = {false, method.origin};
    role.speculativeTokens = {};
    role.speculativeMethod = {};
  }
  return path.given();
}

}  // namespace

Node neededOptions(const Deployment& deployment, const Role& role) {
  Node options = Node::object();
  if (!deployment.takesNewerDefaults()) {
    return options;
  }

  const Node& needs = deployment.modelNeeds();
  const auto add = [&](std::string_view section, bool applies) {
    if (applies && needs[section].present()) {
      merge(options, needs[section]);
    }
  };
  add("options", true);
  add("split", role.kind != RoleKind::Mixed);
  add("int8Cache", deployment.model.hasInt8Cache());
  addYarn(options, deployment, role);

  if (const Node& parser = options[kToolParserFlag]; parser.present()) {
    options.set(kToolChoiceFlag, {true, parser.origin});
  }
  return options;
}

void completeDrafts(Deployment& deployment, Findings& findings) {
  bool usesDraftModel = false;
  for (Role& role : deployment.roles) {
    if (role.mtp.is(true)) {
      completeMethod(deployment, role);
      usesDraftModel |= addDraftModel(deployment, role, findings);
    }
  }

  if (!usesDraftModel) {
    refuse(deployment.model.draftPath.origin, "model.draftPath", "roles that do not draft with it",
           "set a role's speculativeTokens, and a speculativeMethod such as eagle3; or remove it",
           findings);
  }
}

void noteOptionsInDoubt(const Deployment& deployment, Findings& findings) {
  const ModelProfile* profile = deployment.model.profile;
  if (profile == nullptr || !deployment.takesNewerDefaults()) {
    return;
  }

  Strings missing = profile->optionsInDoubt;
  std::erase_if(missing, [&](const std::string& name) {
    return deployment.roles.back().options[name].present();
  });
  if (!missing.empty()) {
    findings
        .add("skipped", {deployment.model.id},
             formatted("no {} is set, because the config.json does not tell {} apart",
                       listed(missing), listed(profile->ids, "and")))
        .help("set model.id, or set that under options");
  }
}

}  // namespace moeconf::vllm
