// States everything, renders that, adds what still differs, and then takes out each key that
// changes nothing.
#include "pipeline/import.hpp"

#include <span>

#include "document/path.hpp"
#include "launch/reading.hpp"
#include "pipeline/diff.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/import_draft.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

class Importer {
 public:
  Importer(const Subject& subject, const Workspace& workspace, Findings& findings)
      : subject_(subject),
        runtime_(runtimeOf(subject.deployment)),
        workspace_(workspace),
        findings_(findings) {}

  Node complete(Node spec) const {
    Findings failure;
    std::optional<Compiled> draft = render(spec, failure);
    if (draft) {
      addRoleSettings(spec, draft->effective);
      failure = {};
      draft = render(spec, failure);
    }
    if (!draft || failure.fatalCount() > 0) {
      for (const Diagnostic& each : failure.diagnostics()) {
        if (each.severity == Severity::Error && !findRule(each.rule)->waivable) {
          findings_.add("unsupported-value", {}, "no spec gives these files: " + each.message)
              .help(each.help);
        }
      }
      return {};
    }
    addPatch(spec, draft->files, false);
    // What is left after the patch for all hosts is one host's own.
    if (const auto patched = spec["hosts"].size() > 1 ? render(spec, failure) : std::nullopt) {
      addPatch(spec, patched->files, true);
    }
    shorten(spec);
    reportWhatIsLost(spec);
    return spec;
  }

 private:
  std::optional<Compiled> render(const Node& spec, Findings& findings) const {
    const Node typed =
        normalise(spec.stamped({nullptr, 1, 0, Standing::Written}), specFields(), "", findings);
    return compile(typed, Purpose::Describe, workspace_, findings);
  }

  /// Not every difference between hosts, or between the proxy and the hosts, has a place in a spec.
  void reportWhatIsLost(const Node& spec) const {
    const Node& actual = subject_.deployment.settings;
    if (!actual["hostFiles"].present() && !actual["proxy"].present()) {
      return;
    }
    Findings ignored;
    const auto compiled = render(spec, ignored);
    Strings lost;
    for (const std::string_view part : {"hostFiles", "proxy"}) {
      for (const Node& group : actual[part]) {
        for (const Node& value : group) {
          if (!compiled ||
              !equal(value, compiled->effective.settings[part][group.key()][value.key()])) {
            lost.push_back(formatted("{} ({} {})", value.key(), part == "proxy" ? "proxy," : "host",
                                     group.key()));
          }
        }
      }
    }
    if (!lost.empty()) {
      findings_.add("skipped", {}, "the spec does not carry over " + listed(lost, "and"))
          .help("see moeconf diff, and add a patch");
    }
  }

  /// What `actual` has and `rendered` has not, as a map that merges over it.
  Node overrides(const Node& rendered, const Node& actual, bool areOptions) const {
    Node changes;
    forEachDifference(
        rendered, actual, [&](const std::string& pointer, const Node& was, const Node& wanted) {
          const Strings keys = pointerKeys(pointer);
          const bool sameText =
              !areOptions && was.isScalar() && wanted.isScalar() && was.text() == wanted.text();
          const bool insideList = std::ranges::any_of(keys, allDigits);
          if (keys.empty() || sameText || wanted.isUnknown() || was.isUnknown() ||
              (areOptions && runtime_.typedKeyFor(pointer))) {
            return;
          }
          const std::string place = insideList ? pointerToken(keys.front()) : pointer;
          changes.setAt(place, orNull(actual.at(place)));
        });
    return changes;
  }

  void addRoleSettings(Node& spec, Deployment rendered) const {
    Deployment actual = subject_.deployment;
    keepMeaning(actual);
    keepMeaning(rendered);
    for (Role& role : actual.roles) {
      Role& draft = *std::ranges::find(rendered.roles, role.kind, &Role::kind);

      for (Node* options : {&role.options, &draft.options}) {
        for (const std::string& name : runtime_.verbatimOptions()) {
          options->take(name);
        }
        pruneEmpty(*options);
      }
      spec.setAt(formatted("/{}/options", role.name()),
                 overrides(draft.options, role.options, true));
      if (role.env.present()) {
        spec.setAt(formatted("/{}/env", role.name()), overrides(draft.env, role.env, false));
      }
      for (const Node& variable : role.env) {
        if (variable.isUnknown() && variable.key() != "LD_LIBRARY_PATH") {
          findings_.skipped(variable.key(), "set under env what is known at run time only");
        }
      }
    }
    for (const Node& variable : Node(spec.at("/prefill/env"))) {
      const std::string pointer = "/env" + pointerToken(variable.key());
      if (!equal(variable, spec["decode"].at(pointer))) {
        continue;
      }
      spec.setAt(pointer, spec.takeAt("/prefill" + pointer));
      spec.takeAt("/decode" + pointer);
    }
  }

  /// The user's file of the same kind: of that name, or else with most top-level keys in common.
  const File* originalOf(const File& rendered) const {
    const auto likeness = [&](const File& file) {
      const auto shared = std::ranges::count_if(rendered.tree, [&](const Node& member) {
        return file.tree[member.key()].present() && lower(member.key()) != "version";
      });
      const bool perHost = isHostFolder(parentPath(file.path));
      return file.format != FileFormat::Json || shared == 0
                 ? 0
                 : 1 + (baseName(file.path) == rendered.path ? 2 : 0) + (perHost ? 0 : 1);
    };
    const auto best = std::ranges::max_element(subject_.files, {}, likeness);
    return likeness(*best) > 0 ? &*best : nullptr;
  }

  const File* hostOriginalOf(const File& rendered) const {
    const auto found = std::ranges::find_if(subject_.files, [&](const File& file) {
      return ("/" + file.path).ends_with("/" + rendered.path);
    });
    return found == subject_.files.end() ? nullptr : &*found;
  }

  void addPatch(Node& spec, const Files& rendered, bool forOneHost) const {
    const auto isHostAddress = [&](const Node& value) {
      return std::ranges::any_of(spec["hosts"],
                                 [&](const Node& host) { return equal(host["address"], value); });
    };
    Node patch = spec["patch"];
    for (const File& file : rendered) {
      const bool isEnv =
          file.format == FileFormat::Env && subject_.deployment.runtime().hasConfigFile;
      if ((file.format != FileFormat::Json && !isEnv) || contains(file.path, "/") != forOneHost) {
        continue;
      }
      const File* original = forOneHost ? hostOriginalOf(file) : originalOf(file);
      if (original == nullptr) {
        continue;
      }
      const Node wanted = launcherOf(subject_.deployment).asWritten(original->tree);
      forEachDifference(
          file.tree, wanted, [&](const std::string& pointer, const Node& was, const Node& value) {
            // Each host's config has that host's own address.
            if (value.isUnknown() ||
                (isEnv && was.present() == value.present() && was.text() == value.text()) ||
                (file.path == "config.json" && isHostAddress(was) && isHostAddress(value))) {
              return;
            }
            patch.setAt(pointerToken(file.path) + pointerToken(pointer), orNull(value));
          });
    }
    spec.set("patch", std::move(patch));
  }

  /// Everything that a spec renders, as one tree. Absent if it does not.
  Node outcome(const Node& spec) const {
    Findings findings;
    const auto compiled = render(spec, findings);
    if (!compiled || findings.fatalCount() > 0) {
      return {};
    }
    // A layout that is not the vendor's is clearer stated than left to the split.
    Node all =
        Node::object({{"split", std::ranges::count(findings.diagnostics(), "layout-not-vendor",
                                                   &Diagnostic::rule) > 0}});
    for (const File& file : compiled->files) {
      all.set(file.path, file.tree);
    }
    for (const Role& role : compiled->effective.roles) {
      all.set(role.name(), Node::array({fieldsOf(role), role.options, role.env}));
    }
    return all;
  }

  /// Most keys can go, so trying many at once saves most renders.
  void dropNeedless(Node& spec, std::span<const std::string> pointers, const Node& wanted) const {
    if (pointers.empty()) {
      return;
    }
    Node shorter = spec;
    for (const std::string& pointer : pointers) {
      shorter.takeAt(pointer);
    }
    if (equal(outcome(shorter), wanted)) {
      spec = std::move(shorter);
    } else if (pointers.size() > 1) {
      dropNeedless(spec, pointers.first(pointers.size() / 2), wanted);
      dropNeedless(spec, pointers.subspan(pointers.size() / 2), wanted);
    }
  }

  void shorten(Node& spec) const {
    const Node wanted = outcome(spec);
    Strings pointers;
    for (const Node& section : spec) {
      const bool keptWhole = oneOf(section.key(), {"name", "image", "engine", "hardware",
                                                   "maxSeqLen", "nodes", "hosts", "patch", "env"});
      if (keptWhole) {
        continue;
      }
      if (!section.isObject()) {
        pointers.push_back(pointerToken(section.key()));
      }
      for (const Node& member : section) {
        if (section.key() != "model" || oneOf(member.key(), {"mount", "servedName"})) {
          pointers.push_back(pointerToken(section.key()) + pointerToken(member.key()));
        }
      }
    }
    // The sizes and the preset go last: while they stay, the values that follow from them can go.
    std::array<Strings, 3> rounds;
    for (const std::string& pointer : pointers) {
      const bool isSize =
          oneOf(baseName(pointer), {"instances", "nodesPerInstance", "devicesPerNode"});
      rounds.at(pointer == "/preset" ? 2 : (isSize ? 1 : 0)).push_back(pointer);
    }
    for (const Strings& round : rounds) {
      dropNeedless(spec, round, wanted);
    }
    spec.eraseIf([](const Node& section) {
      return section.isObject() && section.size() == 0 && section.key() != "mixed";
    });
    for (const RoleKind role : kRoleKinds) {
      if (Node* section = spec.find(nameOf(role))) {
        pruneEmpty(*section);
      }
    }
  }

  const Subject& subject_;
  const Runtime& runtime_;
  const Workspace& workspace_;
  Findings& findings_;
};

}  // namespace

Node importSpec(const Subject& subject, const Node& flags, const Workspace& workspace,
                Findings& findings) {
  Node draft = draftSpec(subject.deployment, flags, workspace.presets, findings);
  return draft.present() ? Importer(subject, workspace, findings).complete(std::move(draft))
                         : Node();
}

}  // namespace moeconf
