#include "pipeline/check.hpp"

#include <map>
#include <set>
#include <tuple>

#include "document/path.hpp"
#include "pipeline/engine_files.hpp"
#include "pipeline/spec_parents.hpp"

namespace moeconf {
namespace {

void reportNothingFound(const Strings& paths, Findings& findings) {
  findings.add("unknown-file", {Origin::named(paths.front(), Standing::Written)},
               "found no spec and no engine's config here");
}

/// One run of `check`.
class RequestChecker {
 public:
  RequestChecker(const Request& request, const Workspace& workspace)
      : request_(request), workspace_(workspace) {}

  CheckReport run() && {
    if (request_.paths.empty()) {
      checkSpec(nullptr);
    }

    readInputs();
    dropMissingValuesOfParents();
    checkGroups();
    reportIfNothingWasFound();
    dropRepeatedFindings();
    return std::move(report_);
  }

 private:
  /// Engine files that are read together.
  struct Group {
    Files files;
    Findings findings;
  };

  void collect(const Findings& findings) {
    std::ranges::move(findings.diagnostics(), std::back_inserter(report_.diagnostics));
  }

  void checkSpec(const SourcePtr& source) {
    const SpecInput input{source, request_.overlays, request_.settings};
    Findings findings;
    compile(input, Purpose::Deploy, workspace_, findings);
    collect(findings);
  }

  void readInputs() {
    const std::vector<InputPath> paths = expandFolders(request_.paths, workspace_.reader);
    for (std::size_t done = 0; done < paths.size(); ++done) {
      workspace_.reader.progress("checking", done, paths.size());
      readInput(paths[done]);
    }
  }

  /// A spec is checked at once. An engine's file waits for the rest of its group.
  void readInput(const InputPath& path) {
    Group& group = groups_[path.group];
    Input input = identify(path, request_.variables, workspace_.reader, group.findings);

    if (input.engineFile) {
      ++report_.files;
      group.files.push_back(std::move(*input.engineFile));
    } else if (input.spec) {
      ++report_.files;
      checkSpec(input.spec);
      std::ranges::move(parentsOf(input.spec), std::inserter(parents_, parents_.end()));
    }
  }

  /// A spec that another one extends need not be complete by itself.
  void dropMissingValuesOfParents() {
    std::erase_if(report_.diagnostics, [&](const Diagnostic& each) {
      return each.rule == "missing-value" && parents_.contains(normalPath(each.file));
    });
  }

  void checkGroups() {
    for (auto& [name, group] : groups_) {
      if (!group.files.empty()) {
        group.findings.setHome(Origin::named(group.files.front().path, Standing::Written));
        const Node flags = settingsTree(request_.settings, group.findings);
        readEngineFiles(group.files, flags, workspace_, group.findings);
      }
      collect(group.findings);
    }
  }

  void reportIfNothingWasFound() {
    const bool foundNothing = report_.files == 0 && report_.diagnostics.empty();
    if (!foundNothing || request_.paths.empty()) {
      return;
    }

    Findings findings;
    reportNothingFound(request_.paths, findings);
    collect(findings);
  }

  /// A mistake in a shared file or in a flag is found again for each spec.
  void dropRepeatedFindings() {
    std::set<std::tuple<std::string, int, int, std::string>> seen;
    std::erase_if(report_.diagnostics, [&](const Diagnostic& each) {
      const bool isFirst = seen.emplace(each.file, each.line, each.column, each.message).second;
      return !isFirst;
    });
  }

  const Request& request_;
  const Workspace& workspace_;
  std::map<std::string, Group> groups_;
  /// The paths of the specs that other specs extend.
  std::set<std::string> parents_;
  CheckReport report_;
};

/// What a request's paths hold.
struct SpecsAndFiles {
  std::vector<SourcePtr> specs;
  Files engineFiles;
};

SpecsAndFiles identifyAll(const Request& request, const Reader& reader, Findings& findings) {
  SpecsAndFiles found;
  for (const InputPath& path : expandFolders(request.paths, reader)) {
    Input input = identify(path, request.variables, reader, findings);
    if (input.engineFile) {
      found.engineFiles.push_back(std::move(*input.engineFile));
    } else if (input.spec) {
      found.specs.push_back(std::move(input.spec));
    }
  }
  return found;
}

/// Without a source, the flags are the spec.
std::optional<Subject> subjectOfSpec(const SourcePtr& source, const Request& request,
                                     const Workspace& workspace, Findings& findings) {
  const SpecInput input{source, request.overlays, request.settings};
  std::optional<Compiled> compiled = compile(input, Purpose::Describe, workspace, findings);
  if (!compiled) {
    return std::nullopt;
  }

  Subject subject{.deployment = std::move(compiled->effective)};
  subject.deployment.hosts = std::move(compiled->stated.hosts);
  return subject;
}

/// The hosts' files of one engine describe one deployment together. The files of a launcher that
/// places the ranks describe a whole deployment each.
bool areOneDeployment(const std::vector<Deployment>& parts) {
  const auto isSeparate = [&](const Deployment& part) {
    return part.launcher().placesRanks || part.engine.name != parts.front().engine.name;
  };
  return parts.size() == 1 || std::ranges::none_of(parts, isSeparate);
}

bool holdsSeveralDeployments(std::size_t specCount, const std::vector<Deployment>& fromFiles) {
  if (fromFiles.empty()) {
    return specCount > 1;
  }
  return specCount > 0 || !areOneDeployment(fromFiles);
}

std::optional<Subject> subjectOfEngineFiles(SpecsAndFiles inputs, const Request& request,
                                            const Workspace& workspace, Findings& findings) {
  const Node flags = settingsTree(request.settings, findings);
  std::vector<Deployment> found = readEngineFiles(inputs.engineFiles, flags, workspace, findings);

  if (holdsSeveralDeployments(inputs.specs.size(), found)) {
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
  return Subject{.deployment = std::move(found.front()), .files = std::move(inputs.engineFiles)};
}

}  // namespace

CheckReport check(const Request& request, const Workspace& workspace) {
  return RequestChecker(request, workspace).run();
}

std::optional<Subject> loadSubject(const Request& request, const Workspace& workspace,
                                   Findings& findings) {
  SpecsAndFiles inputs = identifyAll(request, workspace.reader, findings);
  if (findings.fatalCount() > 0) {
    return std::nullopt;
  }

  if (request.paths.empty()) {
    return subjectOfSpec(nullptr, request, workspace, findings);
  }
  if (inputs.specs.size() == 1 && inputs.engineFiles.empty()) {
    return subjectOfSpec(inputs.specs.front(), request, workspace, findings);
  }
  return subjectOfEngineFiles(std::move(inputs), request, workspace, findings);
}

}  // namespace moeconf
