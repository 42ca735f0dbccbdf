// include/moeconf/, in terms of the pipeline.
#include <sstream>

#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "moeconf/moeconf.hpp"
#include "pipeline/check.hpp"
#include "pipeline/report.hpp"
#include "pipeline/view.hpp"

namespace moeconf {
namespace {

class CallbackReader final : public Reader {
 public:
  explicit CallbackReader(const ReadFile& read) : read_(read) {}

  OpenedFile open(const std::string& path) const override {
    const auto text = read_ ? read_(path) : std::nullopt;
    if (!text) {
      return {nullptr, "no such file"};
    }
    return {std::make_unique<std::istringstream>(*text), ""};
  }
  std::optional<FileStatus> status(const std::string& path) const override {
    return read_ && read_(path) ? std::optional(FileStatus{}) : std::nullopt;
  }

 private:
  const ReadFile& read_;
};

/// Nothing unless it has no errors.
std::optional<Compiled> compileSpec(const Spec& spec, Purpose purpose, Report& report) {
  const CallbackReader reader(spec.readFile);
  const Presets presets;
  Findings findings;
  SpecInput input{decode(spec.path, spec.text, findings)};
  for (const std::string& assignment : spec.settings) {
    input.settings.push_back(parseSetting(assignment));
  }
  auto compiled =
      input.source ? compile(input, purpose, {reader, presets}, findings) : std::nullopt;
  report = {compiled && !findings.failed(), findings.diagnostics()};
  return report.ok ? std::move(compiled) : std::nullopt;
}

int asInt(const Node& value) {
  return static_cast<int>(value.integer().value_or(0));
}

}  // namespace

Resolved resolve(const Spec& spec) {
  Resolved result;
  const auto compiled = compileSpec(spec, Purpose::Describe, result);
  if (!compiled) {
    return result;
  }
  const Node tree = deploymentTree(compiled->stated);
  result.json = toJson(tree);
  for (const Role& each : compiled->stated.roles) {
    const Node& role = tree[each.name()];
    result.roles.push_back({role.key(), asInt(role["instances"]), asInt(role["nodesPerInstance"]),
                            asInt(role["devicesPerInstance"]), asInt(role["maxSeqLen"]),
                            asInt(role["dp"]), asInt(role["cp"]), asInt(role["tp"]),
                            asInt(role["sp"]), asInt(role["pp"]), asInt(role["moe_ep"]),
                            asInt(role["moe_tp"])});
  }
  return result;
}

Rendered render(const Spec& spec) {
  Rendered result;
  if (const auto compiled = compileSpec(spec, Purpose::Deploy, result)) {
    for (const File& file : compiled->files) {
      result.files.push_back({file.path, textOf(file), modeOf(file.format)});
    }
  }
  return result;
}

Report check(const std::vector<std::string>& paths, const ReadFile& readFile) {
  const CallbackReader reader(readFile);
  const Presets presets;
  std::vector<Diagnostic> diagnostics =
      check(Request{paths}, Workspace{reader, presets}).diagnostics;
  return {summarise(diagnostics).errors == 0, std::move(diagnostics)};
}

}  // namespace moeconf
