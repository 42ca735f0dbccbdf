#include "pipeline/import_overrides.hpp"

#include "pipeline/engine.hpp"
#include "pipeline/meaning.hpp"
#include "runtimes/host_folders.hpp"

namespace moeconf {
namespace {

bool holdsUnknown(const Node& value) {
  return value.isUnknown() || std::ranges::any_of(value, holdsUnknown);
}

/// A default must not stand in for a value that is not known, so such a value counts as absent.
void dropUnknownOptions(Node& options) {
  options.eraseIf([](const Node& option) { return !option.isObject() && holdsUnknown(option); });
  for (Node& option : options) {
    if (option.isObject()) {
      dropUnknownOptions(option);
    }
  }
}

/// Leaves out the options that go into a patch.
Node comparableOptions(Node options, const Runtime& runtime) {
  for (const std::string& name : runtime.verbatimOptions()) {
    options.take(name);
  }
  dropUnknownOptions(options);
  pruneEmpty(options);
  return options;
}

/// A map that turns the rendered options into the actual ones when it is merged over them.
Node optionOverrides(const Role& rendered, const Role& actual, const Runtime& runtime) {
  const Node wanted = comparableOptions(actual.options, runtime);

  Node overrides;
  const auto addOverride = [&](const std::string& pointer, const Node&, const Node&) {
    if (pointer.empty() || runtime.typedKeyFor(pointer)) {
      return;
    }

    // A merge cannot reach into a list, so the whole value that holds the list is replaced.
    const Strings keys = pointerKeys(pointer);
    const bool isInList = std::ranges::any_of(keys, allDigits);
    const std::string place = isInList ? pointerToken(keys.front()) : pointer;
    overrides.setAt(place, orNull(wanted.at(place)));
  };

  forEachDifference(comparableOptions(rendered.options, runtime), wanted, addOverride);
  return overrides;
}

Node variableOverrides(const Role& rendered, const Role& actual) {
  if (!actual.env.present()) {
    return {};
  }
  const Node wanted = variablesForSpec(actual.env);
  const Node given = variablesForSpec(rendered.env);

  // A default must not stand in for a value that is not known.
  Node overrides;
  for (const Node& variable : given) {
    if (!wanted[variable.key()].present() || wanted[variable.key()].isUnknown()) {
      overrides.set(variable.key(), Node(Node::Kind::Null));
    }
  }
  for (const Node& variable : wanted) {
    if (!variable.isUnknown() && !equal(variable, given[variable.key()])) {
      const Node& written = actual.env[variable.key()];
      overrides.set(variable.key(), written.isScalar() ? written : variable);
    }
  }
  return overrides;
}

/// The keys that the draft has already win.
void addToSection(Node& spec, const std::string& pointer, Node overrides) {
  merge(overrides, spec.takeAt(pointer), Nulls::Keep);
  spec.setAt(pointer, std::move(overrides));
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

Node variablesForSpec(Node env) {
  return withReferences(variablesAsText(std::move(env)));
}

void addOverrides(Node& spec, Deployment actual, Deployment rendered) {
  const Runtime& runtime = runtimeOf(actual);
  keepMeaning(actual);
  keepMeaning(rendered);

  for (const Role& role : actual.roles) {
    const Role& renderedRole = *rendered.role(role.kind);
    const std::string section = pointerToken(role.name());

    addToSection(spec, section + "/options", optionOverrides(renderedRole, role, runtime));
    addToSection(spec, section + "/env", variableOverrides(renderedRole, role));
  }
  shareCommonVariables(spec);
}

}  // namespace moeconf
