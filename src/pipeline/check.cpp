#include "pipeline/check.hpp"

#include <map>
#include <set>

#include "document/path.hpp"
#include "document/yaml.hpp"
#include "pipeline/engine_files.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

void addParents(const SourcePtr& spec, std::set<std::string>& parents) {
  if (!contains(spec->text(), "extends")) {
    return;
  }
  Findings unused;
  for (const Node& parent :
       normalise(Node::object({{"extends", parseDocument(spec, unused)["extends"]}}), specFields(),
                 "", unused)
           .take("extends")) {
    parents.insert(normalPath(parent.text()));
  }
}

void reportNothingFound(const Strings& paths, Findings& findings) {
  findings.add("unknown-file", {Origin::named(paths.front(), Standing::Written)},
               "found no spec and no engine's config here");
}

}  // namespace

CheckReport check(const Request& request, const Workspace& workspace) {
  CheckReport report;
  const auto add = [&](const Findings& findings) {
    std::ranges::move(findings.diagnostics(), std::back_inserter(report.diagnostics));
  };
  const auto checkSpec = [&](const SourcePtr& source) {
    Findings findings;
    compile(SpecInput{source, request.overlays, request.settings}, Purpose::Deploy, workspace,
            findings);
    add(findings);
  };
  if (request.paths.empty()) {
    checkSpec(nullptr);
  }

  struct Group {
    Files files;
    Findings findings;
  };
  std::map<std::string, Group> groups;
  std::set<std::string> parents;
  const std::vector<InputPath> inputs = expandFolders(request.paths, workspace.reader);
  for (const InputPath& path : inputs) {
    workspace.reader.progress("checking", static_cast<std::size_t>(&path - inputs.data()),
                              inputs.size());
    Group& group = groups[path.group];
    Input input = identify(path, request.variables, workspace.reader, group.findings);
    report.files += input.spec || input.engineFile ? 1U : 0U;
    if (input.engineFile) {
      group.files.push_back(std::move(*input.engineFile));
    }
    if (!input.spec) {
      continue;
    }
    checkSpec(input.spec);
    addParents(input.spec, parents);
  }
  // A spec that another one extends need not be complete by itself.
  std::erase_if(report.diagnostics, [&](const Diagnostic& each) {
    return each.rule == "missing-value" && parents.contains(normalPath(each.file));
  });

  for (auto& [name, group] : groups) {
    if (!group.files.empty()) {
      group.findings.setHome(Origin::named(group.files.front().path, Standing::Written));
      readEngineFiles(group.files, settingsTree(request.settings, group.findings), workspace,
                      group.findings);
    }
    add(group.findings);
  }
  if (report.files == 0 && report.diagnostics.empty() && !request.paths.empty()) {
    Findings findings;
    reportNothingFound(request.paths, findings);
    add(findings);
  }
  // A mistake in a shared file or a flag is met once for each spec.
  std::set<std::tuple<std::string, int, int, std::string>> seen;
  std::erase_if(report.diagnostics, [&](const Diagnostic& each) {
    return !seen.emplace(each.file, each.line, each.column, each.message).second;
  });
  return report;
}

std::optional<Subject> loadSubject(const Request& request, const Workspace& workspace,
                                   Findings& findings) {
  Subject subject;
  std::vector<SourcePtr> specs;
  for (const InputPath& path : expandFolders(request.paths, workspace.reader)) {
    Input input = identify(path, request.variables, workspace.reader, findings);
    if (input.spec) {
      specs.push_back(input.spec);
    }
    if (input.engineFile) {
      subject.files.push_back(std::move(*input.engineFile));
    }
  }
  if (findings.fatalCount() > 0) {
    return std::nullopt;
  }
  if (subject.files.empty() && (specs.size() == 1 || request.paths.empty())) {
    auto compiled = compile(
        SpecInput{specs.empty() ? nullptr : specs.front(), request.overlays, request.settings},
        Purpose::Describe, workspace, findings);
    if (!compiled) {
      return std::nullopt;
    }
    subject.deployment = std::move(compiled->effective);
    subject.deployment.hosts = std::move(compiled->stated.hosts);
    return subject;
  }
  std::vector<Deployment> found =
      readEngineFiles(subject.files, settingsTree(request.settings, findings), workspace, findings);
  // Hosts' files describe one deployment between them; a Kubernetes config is one by itself.
  const auto standsAlone = [&](const Deployment& each) {
    return each.launcher().placesRanks || each.engine.name != found.front().engine.name;
  };
  if (specs.size() + (found.empty() ? 0 : 1) > 1 ||
      (found.size() > 1 && std::ranges::any_of(found, standsAlone))) {
    findings
        .add("unknown-file", {Origin::named(request.paths.front(), Standing::Written)},
             "there is more than one deployment here")
        .help("name one spec, or the files of one deployment");
    return std::nullopt;
  }
  if (found.empty()) {
    reportNothingFound(request.paths, findings);
    return std::nullopt;
  }
  subject.deployment = std::move(found.front());
  return subject;
}

}  // namespace moeconf
