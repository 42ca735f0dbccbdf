#include "pipeline/import_overrides.hpp"

#include "pipeline/engine.hpp"
#include "pipeline/meaning.hpp"

namespace moeconf {
namespace {

using DifferenceFilter =
    std::function<bool(const std::string& pointer, const Node& rendered, const Node& actual)>;

/// A map that turns `rendered` into `actual` when it is merged over it. It has only the differences
/// that `needsOverride` accepts.
Node overridesFor(const Node& rendered, const Node& actual, const DifferenceFilter& needsOverride) {
  Node overrides;
  const auto addOverride = [&](const std::string& pointer, const Node& from, const Node& to) {
    const bool areKnown = !from.isUnknown() && !to.isUnknown();
    if (pointer.empty() || !areKnown || !needsOverride(pointer, from, to)) {
      return;
    }

    // A merge cannot reach into a list, so the whole value that holds the list is replaced.
    const Strings keys = pointerKeys(pointer);
    const bool isInList = std::ranges::any_of(keys, allDigits);
    const std::string place = isInList ? pointerToken(keys.front()) : pointer;
    overrides.setAt(place, orNull(actual.at(place)));
  };

  forEachDifference(rendered, actual, addOverride);
  return overrides;
}

/// Leaves out the options that go into a patch.
Node comparableOptions(Node options, const Runtime& runtime) {
  for (const std::string& name : runtime.verbatimOptions()) {
    options.take(name);
  }
  pruneEmpty(options);
  return options;
}

Node optionOverrides(const Role& rendered, const Role& actual, const Runtime& runtime) {
  const auto hasNoSpecKey = [&](const std::string& pointer, const Node&, const Node&) {
    return !runtime.typedKeyFor(pointer);
  };
  return overridesFor(comparableOptions(rendered.options, runtime),
                      comparableOptions(actual.options, runtime), hasNoSpecKey);
}

Node variableOverrides(const Role& rendered, const Role& actual) {
  if (!actual.env.present()) {
    return {};
  }

  // A process gets each variable as text, so 1 and "1" are the same.
  const auto differsAsText = [](const std::string&, const Node& from, const Node& to) {
    return !from.isScalar() || !to.isScalar() || from.text() != to.text();
  };
  return overridesFor(rendered.env, actual.env, differsAsText);
}

void reportRunTimeVariables(const Role& role, Findings& findings) {
  for (const Node& variable : role.env) {
    // Scripts extend the library path that they inherit, and so do the rendered ones.
    if (variable.isUnknown() && variable.key() != "LD_LIBRARY_PATH") {
      findings.skipped(variable.key(), "set under env what is known at run time only");
    }
  }
}

/// Moves the variables that prefill and decode have in common to the spec's own `env`.
void shareCommonVariables(Node& spec) {
  for (const std::string& name : spec.at("/prefill/env").keys()) {
    const std::string pointer = "/env" + pointerToken(name);
    if (!equal(spec["prefill"].at(pointer), spec["decode"].at(pointer))) {
      continue;
    }

    spec.setAt(pointer, spec.takeAt("/prefill" + pointer));
    spec.takeAt("/decode" + pointer);
  }
}

}  // namespace

void addOverrides(Node& spec, Deployment actual, Deployment rendered, Findings& findings) {
  const Runtime& runtime = runtimeOf(actual);
  keepMeaning(actual);
  keepMeaning(rendered);

  for (const Role& role : actual.roles) {
    const Role& renderedRole = *rendered.role(role.kind);
    const std::string section = pointerToken(role.name());

    spec.setAt(section + "/options", optionOverrides(renderedRole, role, runtime));
    spec.setAt(section + "/env", variableOverrides(renderedRole, role));
    reportRunTimeVariables(role, findings);
  }
  shareCommonVariables(spec);
}

}  // namespace moeconf
