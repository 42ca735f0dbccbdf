#include "pipeline/check.hpp"

#include <map>
#include <set>
#include <tuple>

#include "document/path.hpp"
#include "pipeline/engine_files.hpp"
#include "pipeline/host_claims.hpp"
#include "pipeline/manifest.hpp"
#include "pipeline/site_presets.hpp"
#include "pipeline/spec_parents.hpp"
#include "resolve/stated.hpp"

namespace moeconf {
namespace {

/// One run of `check`.
class RequestChecker {
 public:
  RequestChecker(const Request& request, const Workspace& workspace)
      : request_(request),
        intake_(request.paths, request.variables, workspace.reader),
        workspace_{intake_.reader(), workspace.presets} {}

  CheckReport run(const Findings& earlier) && {
    collect(earlier);
    if (request_.paths.empty()) {
      checkSpec(nullptr);
    }

    checkSpecs();
    checkPresetFiles();
    collectWaivable(std::move(intake_.manifestFindings));
    joinFoldersOfStarters();
    checkGroups();
    checkNodeFoldersTogether();
    checkSiteFiles();

    accountForFiles();
    dropSyntaxErrorsOfLostFiles();
    dropRepeatedFindings();
    return std::move(report_);
  }

 private:
  void collect(const Findings& findings) {
    std::ranges::move(findings.diagnostics(), std::back_inserter(report_.diagnostics));
  }

  /// A mistake in a flag is reported with the specs and the engine files.
  Node flags() const {
    Findings ignored;
    return settingsTree(request_.settings, ignored);
  }

  /// For findings that belong to no deployment, which `--ignore` waives too.
  void collectWaivable(Findings findings) {
    applyWaivers(flags(), findings);
    collect(findings);
  }

  void checkSpec(const SourcePtr& source) {
    const SpecInput input{source, request_.overlays, request_.settings};
    Findings findings;
    const std::optional<Compiled> compiled = compile(input, Purpose::Deploy, workspace_, findings);
    if (compiled && intake_.specs.size() > 1) {
      hostClaims_.add(*compiled, source, findings);
    }
    collect(findings);
  }

  void checkSpecs() {
    std::set<std::string> parents;
    for (std::size_t done = 0; done < intake_.specs.size(); ++done) {
      workspace_.reader.progress("checking", done, intake_.specs.size());
      checkSpec(intake_.specs[done]);
      std::ranges::move(parentsOf(intake_.specs[done]), std::inserter(parents, parents.end()));
    }

    // A spec that another one extends need not be complete by itself.
    std::erase_if(report_.diagnostics, [&](const Diagnostic& each) {
      return onlyMeansIncomplete(each) && parents.contains(normalPath(each.file));
    });
  }

  void checkPresetFiles() {
    for (const SourcePtr& source : intake_.presetFiles) {
      Findings findings;
      applyWaivers(flags(), findings);
      checkPresetFile(source, findings);

      // The notes are about the trial specs, which the user did not write.
      std::ranges::copy_if(findings.diagnostics(), std::back_inserter(report_.diagnostics),
                           [](const Diagnostic& each) { return each.severity != Severity::Note; });
    }
  }

  /// The files stay as they are, without those that they name.
  void checkTogether(Files& files, Findings& findings) const {
    const std::size_t ownFiles = files.size();
    findings.setHome(Origin::named(files.front().path, Standing::Written));
    const Node flags = settingsTree(request_.settings, findings);
    readEngineFiles(files, flags, workspace_, findings, {.purpose = Purpose::Deploy});
    files.resize(ownFiles);
  }

  void checkGroups() {
    for (auto& [name, group] : intake_.groups) {
      if (!group.files.empty()) {
        checkTogether(group.files, group.findings);
      }
      collect(group.findings);
    }
  }

  /// A rendered folder is a whole deployment, whatever its name.
  bool isFolderOfNode(const std::string& folder) const {
    return isNamedLikeNode(folder) &&
           !workspace_.reader.status(joinPath(folder, Manifest::kFileName));
  }

  /// Where each node's folder has a starter and its template, they are surely one deployment.
  void joinFoldersOfStarters() {
    const auto runsTemplate = [](const File& file) { return !file.launchingFiles.empty(); };

    for (auto& [folder, group] : intake_.groups) {
      if (std::ranges::any_of(group.files, runsTemplate) && isFolderOfNode(folder)) {
        Files& all = intake_.groups[normalPath(parentPath(folder))].files;
        std::ranges::move(std::exchange(group.files, {}), std::back_inserter(all));
      }
    }
  }

  void checkNodeFoldersTogether() {
    std::map<std::string, Strings> nodesByParent;
    for (const auto& [folder, group] : intake_.groups) {
      if (!group.files.empty() && isFolderOfNode(folder)) {
        nodesByParent[normalPath(parentPath(folder))].push_back(folder);
      }
    }

    for (auto& [parent, folders] : nodesByParent) {
      if (folders.size() > 1) {
        compareNodeFolders(parent, folders);
      }
    }
  }

  /// Only their names say that the folders belong together, so what this adds is a warning.
  void compareNodeFolders(const std::string& parent, const Strings& folders) {
    Files files = intake_.groups[parent].files;
    for (const std::string& folder : folders) {
      std::ranges::copy(intake_.groups[folder].files, std::back_inserter(files));
    }

    std::set<std::tuple<std::string, int, int>> blamed;
    for (const Diagnostic& each : report_.diagnostics) {
      if (each.severity != Severity::Note) {
        blamed.emplace(each.file, each.line, each.column);
      }
    }

    Findings findings;
    checkTogether(files, findings);
    for (Diagnostic& each : findings.diagnostics()) {
      if (each.severity == Severity::Note || blamed.contains({each.file, each.line, each.column})) {
        continue;
      }
      each.severity = Severity::Warning;
      each.notes.push_back(
          formatted("this holds if {} are the nodes of one deployment", listed(folders, "and")));
      report_.diagnostics.push_back(std::move(each));
    }
  }

  void checkSiteFiles() {
    for (SiteFile& file : intake_.namedSiteFiles) {
      checkAlone(file);
    }

    // Beside a deployment, a file that it does not use may be that of a spare host.
    const bool isBesideDeployment = !intake_.specs.empty() || hasEngineFiles();
    for (SiteFile& file : intake_.foundSiteFiles) {
      if (isBesideDeployment) {
        intake_.passOver({file.path, PassReason::NotADeployment});
      } else {
        checkAlone(file);
      }
    }
  }

  void checkAlone(SiteFile& file) {
    Findings findings;
    findings.setHome(Origin::named(file.path == "-" ? "<stdin>" : file.path, Standing::Written));
    checkSiteFile(file.kind, file.path, std::move(file.head), *file.rest, workspace_.reader,
                  findings);
    collectWaivable(std::move(findings));
  }

  void accountForFiles() {
    report_.account = intake_.account();

    Findings findings;
    if (foundNothing()) {
      reportNothingFound(request_, findings);
    }
    notePassedOver(report_.account.passedOver, findings);
    collectWaivable(std::move(findings));
  }

  bool hasEngineFiles() const {
    return std::ranges::any_of(intake_.groups,
                               [](const auto& entry) { return !entry.second.files.empty(); });
  }

  bool foundNothing() const {
    const bool hasErrors =
        std::ranges::count(report_.diagnostics, Severity::Error, &Diagnostic::severity) > 0;
    return !request_.paths.empty() && report_.account.checked.empty() && !hasErrors &&
           !hasEngineFiles();
  }

  /// An empty or broken file is read again if another file names it.
  void dropSyntaxErrorsOfLostFiles() {
    std::set<std::string> lost;
    for (const Diagnostic& each : report_.diagnostics) {
      if (oneOf(each.rule, {"manifest", "unknown-file"}) && !each.waived) {
        lost.insert(each.file);
      }
    }

    std::erase_if(report_.diagnostics, [&](const Diagnostic& each) {
      return oneOf(each.rule, {"syntax", "strict-json"}) && lost.contains(each.file);
    });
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
  Intake intake_;
  const Workspace workspace_;
  HostClaims hostClaims_;
  CheckReport report_;
};

}  // namespace

void reportNothingFound(const Request& request, Findings& findings) {
  findings.add("unknown-file", {Origin::named(request.paths.front(), Standing::Written)},
               "found no spec and no engine's config here");
}

CheckReport check(const Request& request, const Workspace& workspace, const Findings& earlier) {
  return RequestChecker(request, workspace).run(earlier);
}

}  // namespace moeconf
