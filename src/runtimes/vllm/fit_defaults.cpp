#include "runtimes/vllm/fit_defaults.hpp"

#include "runtimes/vllm/graph_sizes.hpp"
#include "runtimes/vllm/table_rules.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kGraphSizes = "--compilation-config.cudagraph_capture_sizes";

/// A role's options and variables under the names of the table: `--flag.key` or `$VARIABLE`.
class TableView {
 public:
  explicit TableView(Role& role) : role_(role) {}

  const Node& operator[](std::string_view name) const { return treeOf(name).at(pointerTo(name)); }
  void set(std::string_view name, Node value) {
    treeOf(name).setAt(pointerTo(name), std::move(value));
  }

  /// A map that becomes empty goes too.
  Node take(std::string_view name) {
    Node value = treeOf(name).takeAt(pointerTo(name));
    const std::string_view parent = name.substr(0, name.rfind('.'));
    if (parent != name && (*this)[parent].size() == 0) {
      take(parent);
    }
    return value;
  }

 private:
  Node& treeOf(std::string_view name) const {
    return name.starts_with('$') ? role_.env : role_.options;
  }

  static std::string pointerTo(std::string_view name) {
    return "/" + replaced(name.substr(name.starts_with('$') ? 1 : 2), ".", "/");
  }

  Role& role_;
};

void noteDropped(const Role& role, std::string_view name, std::string_view reason,
                 Findings& findings) {
  findings.add("adjusted-default", {},
               formatted("{} goes without the vendor's {}, which {}", role.name(), spokenName(name),
                         reason));
}

/// Adds the names of the vendor's values in `map` that some release reads, and this one does not.
void findUnread(const Node& map, const std::string& prefix, const Release& release,
                Strings& names) {
  for (const Node& member : map) {
    const std::string name = prefix + member.key();
    const bool isUnread = newestRow(name) != nullptr && !isReadBy(name, release);
    const std::size_t before = names.size();
    if (member.isObject() && !prefix.starts_with('$')) {
      findUnread(member, name + ".", release, names);
    }

    // The keys of a map may have places of their own.
    if (isUnread && isFromVendor(member.origin) && names.size() == before) {
      names.push_back(name);
    }
  }
}

/// The name that the release has for the same setting: an earlier one, or a later one.
std::optional<std::string_view> otherNameOf(std::string_view name, const Release& release) {
  for (const OptionRow& row : optionTable().named(name)) {
    if (const auto successor = row.attribute("successor");
        successor && isReadBy(*successor, release)) {
      return successor;
    }
  }

  for (const OptionRow& row : optionTable().rows()) {
    const bool isOfSameKind = row.name().starts_with('$') || contains(row.name(), ".");
    if (isOfSameKind && row.attribute("successor") == name && isReadBy(row.name(), release)) {
      return row.name();
    }
  }
  return std::nullopt;
}

/// A variable is 1 where a key is true.
Node convertedFor(const OptionRow& row, Node value) {
  const OptionType type = typeOf(row);
  const std::optional<bool> isOn = looseBoolean(value);
  if (isOn && type == OptionType::Integer) {
    return {*isOn ? 1 : 0, value.origin};
  }
  if (isOn && (type == OptionType::Bool || type == OptionType::Truth)) {
    return {*isOn, value.origin};
  }
  return value;
}

void moveUnread(Role& role, const Release& release, Findings& findings) {
  Strings names;
  findUnread(role.options, "--", release, names);
  findUnread(role.env, "$", release, names);

  TableView values(role);
  for (const std::string& name : names) {
    Node value = values.take(name);
    const std::optional<std::string_view> other = otherNameOf(name, release);
    if (!other) {
      noteDropped(role, name, formatted("release {} does not read", releaseName(release.judgedAs)),
                  findings);
    } else if (!values[*other].present()) {
      values.set(*other, convertedFor(*rowFor(*other, release), std::move(value)));
    }
  }
}

/// A parser may have come later than its model.
void dropUnknownChoices(Role& role, const Release& release, Findings& findings) {
  role.options.eraseIf([&](const Node& flag) {
    const bool isVendorsWord = flag.isString() && isFromVendor(flag.origin);
    const OptionRow* row = isVendorsWord ? rowFor(flagName(flag.key()), release) : nullptr;
    if (row == nullptr || !cameLaterOrWent(flag.text(), *row, release)) {
      return false;
    }

    noteDropped(role, formatted("{} {}", row->name(), flag.text()),
                formatted("release {} does not have", releaseName(release.judgedAs)), findings);
    return true;
  });

  if (!role.options[kToolParserFlag].present() &&
      isFromVendor(role.options[kToolChoiceFlag].origin)) {
    role.options.take(kToolChoiceFlag);
  }
}

bool hasOtherBatches(const Role& role) {
  return role.maxBatchSize.origin.fromUser() || role.speculativeTokens.origin.fromUser();
}

/// A recipe lists the sizes of its own batches. The engine works them out for any other.
void dropStaleGraphSizes(const Deployment& deployment, Role& role, Findings& findings) {
  TableView values(role);
  if (!isFromVendor(values[kGraphSizes].origin)) {
    return;
  }

  const auto isRefused = [&] {
    Findings trial;
    graphModeSizes(Settings(deployment, role), trial);
    return trial.failed();
  };
  if (hasOtherBatches(role) || (role.tp.origin.fromUser() && isRefused())) {
    values.take(kGraphSizes);
    noteDropped(role, kGraphSizes, "suits other batches", findings);
  }
}

/// Returns whether it dropped one.
bool dropFirstConflict(const Deployment& deployment, Role& role, Findings& findings) {
  TableView values(role);
  for (const Conflict& conflict : conflictsOf(Settings(deployment, role))) {
    const bool isOption = conflict.subject.starts_with("--") || conflict.subject.starts_with('$');
    if (isOption && isFromVendor(values[conflict.subject].origin)) {
      values.take(conflict.subject);
      noteDropped(role, conflict.subject, conflict.which, findings);
      return true;
    }
  }
  return false;
}

void changeLimit(const Role& role, std::string_view key, Count& limit, const Count& wanted,
                 std::string_view reason, Findings& findings) {
  findings.add("adjusted-default", {},
               formatted("{} has {} {} and not the vendor's {}, {}", role.name(), key, *wanted,
                         *limit, reason));
  limit = wanted;
}

/// The recipes that split the cache do so over all of tp.
void fitCacheSplit(Role& role, Findings& findings) {
  const bool splitsCache = isFromVendor(role.sp.origin) && role.sp.above(1);
  if (splitsCache && role.tp && role.tp.origin.fromUser() && !role.sp.is(*role.tp)) {
    changeLimit(role, "sp", role.sp, {*role.tp, role.tp.origin.derived()}, "to match tp", findings);
  }
}

void fitStep(Role& role, Findings& findings) {
  Count& step = role.maxBatchedTokens;
  if (!hasOtherBatches(role) || !role.maxBatchSize || !step || !isFromVendor(step.origin)) {
    return;
  }

  if (const Int tokens = *role.maxBatchSize * (role.draftTokens() + 1); tokens > *step) {
    changeLimit(role, "maxBatchedTokens", step, {tokens, role.maxBatchSize.origin.derived()},
                "to hold a full batch", findings);
  }
}

}  // namespace

void fitToSpec(const Deployment& deployment, Role& role, Findings& findings) {
  if (deployment.followsRecipe) {
    fitCacheSplit(role, findings);
    fitStep(role, findings);
  }
}

void fitToRelease(const Deployment& deployment, Role& role, Findings& findings) {
  if (deployment.takesNewerDefaults()) {
    const Release release = releaseOf(deployment);
    moveUnread(role, release, findings);
    dropUnknownChoices(role, release, findings);
  }
}

void fitToRole(const Deployment& deployment, Role& role, Findings& findings) {
  const Node& needs = deployment.modelNeeds();
  const bool hasInt8Keys = needs["int8Cache"].present() && deployment.model.hasInt8Cache();
  const bool hasVendorsNeeds =
      deployment.takesNewerDefaults() && (needs["split"].present() || hasInt8Keys);
  if (!deployment.followsRecipe && !hasVendorsNeeds) {
    return;
  }

  while (dropFirstConflict(deployment, role, findings)) {
  }
  dropStaleGraphSizes(deployment, role, findings);
}

}  // namespace moeconf::vllm
