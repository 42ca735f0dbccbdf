#include "runtimes/vllm/omitted_flags.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kModelFlag = "model";
constexpr std::string_view kServedNameFlag = "served-model-name";
constexpr std::string_view kLengthFlag = "max-model-len";

struct OmittableLimit {
  std::string_view specKey;
  std::string_view flag;
};

constexpr std::array kOmittableLimits{
    OmittableLimit{"maxSeqLen", kLengthFlag},
    OmittableLimit{"maxBatchSize", "max-num-seqs"},
    OmittableLimit{"maxBatchedTokens", "max-num-batched-tokens"},
    OmittableLimit{"memoryFraction", "gpu-memory-utilization"},
};

std::string flagNameOf(const Node& option) {
  return replaced(option.key(), "_", "-");
}

/// By default, the name is the model's id or the deployment's name.
bool isChosen(const Text& servedName, const Deployment& deployment) {
  const Origin& origin = servedName.origin;
  const Origin& ofName = deployment.name.origin;
  return origin.fromUser() &&
         std::tie(origin.source, origin.offset) != std::tie(ofName.source, ofName.offset);
}

/// `model.path` must be absolute, but vLLM also takes a model's name on a hub.
bool isRelativeModel(const Node& model) {
  return model.isString() && !model.text().starts_with('/');
}

/// A name that the spec sets must be the first, so that it is not dropped.
bool listsServedNames(const Node& option, const Deployment& deployment) {
  const Text& name = deployment.model.servedName;
  const bool isList =
      option.isArray() && option.size() > 0 && std::ranges::all_of(option, &Node::isScalar);
  return isList && (!isChosen(name, deployment) || name.is(option.item(0).text()));
}

bool omitsOrListsFlag(const Node& option, const Deployment& deployment) {
  const std::string flag = flagNameOf(option);
  if (flag == kModelFlag) {
    return isRelativeModel(option) && !deployment.model.path.given();
  }
  if (flag == kServedNameFlag) {
    return option.isNull() || listsServedNames(option, deployment);
  }
  return option.isNull() && std::ranges::count(kOmittableLimits, flag, &OmittableLimit::flag) > 0;
}

/// A limit that the spec sets wins. The length is an exception, because every spec must have one.
void omitLimit(Role& role, const OmittableLimit& limit) {
  forEachField(role, [&](std::string_view key, auto& fact) {
    const bool givesWay = !fact.origin.fromUser() || limit.flag == kLengthFlag;
    if (key == limit.specKey && givesWay) {
      fact = {};
    }
  });
}

void noteUnwrittenLength(const Node& option, const Role& role, Findings& findings) {
  findings
      .add("skipped", {option.origin.key()},
           formatted("maxSeqLen has no effect on {}: vLLM takes the model's longest context",
                     role.name()))
      .help(formatted("remove {}: null to set the length", kLengthFlag));
}

/// The first role's model is the deployment's.
void adoptModel(const Node& option, Role& role, Model& model) {
  model.path.fill(Text(option));
  if (option.present() && !model.path.is(option.text())) {
    role.options.set(kModelFlag, option);
  }
}

void addOmission(Node& spec, const Role& role, std::string_view flag) {
  spec.setAt(formatted("/{}/options/{}", role.name(), flag), Node(Node::Kind::Null));
}

}  // namespace

Node takeOmittedFlags(Deployment& deployment) {
  Node optionsByRole;
  for (Role& role : deployment.roles) {
    role.options.eraseIf([&](const Node& option) {
      if (!omitsOrListsFlag(option, deployment)) {
        return false;
      }
      optionsByRole.setAt(formatted("/{}/{}", role.name(), flagNameOf(option)), option);
      return true;
    });
  }
  return optionsByRole;
}

void applyOmittedFlags(const Node& optionsByRole, Deployment& deployment, Findings& findings) {
  for (Role& role : deployment.roles) {
    const Node& options = optionsByRole[role.name()];
    for (const OmittableLimit& limit : kOmittableLimits) {
      if (options[limit.flag].present()) {
        omitLimit(role, limit);
      }
    }
    if (const Node& length = options[kLengthFlag]; length.present()) {
      noteUnwrittenLength(length, role, findings);
    }

    // The options are merged over the flags, so a null removes the name.
    const Node& names = options[kServedNameFlag];
    if (names.isArray() || !isChosen(deployment.model.servedName, deployment)) {
      role.options.set(kServedNameFlag, names);
    }
    adoptModel(options[kModelFlag], role, deployment.model);
  }
}

void keepMeaningOfServedName(Deployment& deployment) {
  for (Role& role : deployment.roles) {
    const Node& names = role.options[kServedNameFlag];
    if (names.present() && &role == &deployment.roles.front()) {
      deployment.model.servedName = Text(names.item(0));
    }
    if (names.isNull() || names.size() == 1) {
      role.options.take(kServedNameFlag);
    }
  }
}

void addOmittedFlags(const Deployment& deployment, Node& spec) {
  for (const Role& role : deployment.roles) {
    const Node fields = fieldsOf(role);
    for (const OmittableLimit& limit : kOmittableLimits) {
      // Where the scripts tell no length, a flag of `import` may have given one.
      const bool isSetByFlag = spec[limit.specKey].origin.standing == Standing::Flag;
      if (!fields[limit.specKey].isScalar() && !isSetByFlag) {
        addOmission(spec, role, limit.flag);
      }
    }

    if (const Node& names = role.options[kServedNameFlag];
        names.isArray() && std::ranges::all_of(names, &Node::isScalar)) {
      spec.setAt(formatted("/{}/options/{}", role.name(), kServedNameFlag), names);
    } else if (!deployment.model.servedName) {
      addOmission(spec, role, kServedNameFlag);
    }

    const Node model = deployment.model.path.node();
    if (isRelativeModel(model) && !spec.at("/model/path").present()) {
      spec.setAt(formatted("/{}/options/{}", role.name(), kModelFlag), model);
    }
  }
}

}  // namespace moeconf::vllm
