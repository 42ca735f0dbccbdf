#include "pipeline/spec_parents.hpp"

#include "document/path.hpp"
#include "document/yaml.hpp"
#include "spec/fields.hpp"
#include "spec/normalise.hpp"

namespace moeconf {

Strings parentsOf(const SourcePtr& spec) {
  // Most specs extend nothing, and need not be parsed a second time.
  if (!contains(spec->text(), "extends")) {
    return {};
  }

  Findings ignored;
  const Node written = Node::object({{"extends", parseDocument(spec, ignored).take("extends")}});
  const Node normalised = normalise(written, specFields(), "", ignored);

  Strings parents;
  for (const Node& parent : normalised["extends"]) {
    parents.push_back(normalPath(parent.text()));
  }
  return parents;
}

bool onlyMeansIncomplete(const Diagnostic& diagnostic) {
  return oneOf(diagnostic.rule, {"missing-value", "no-preset", "no-layout"});
}

}  // namespace moeconf
