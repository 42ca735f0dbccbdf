// The one deployment that `diff`, `import` and `estimate` work on.
#include "document/path.hpp"
#include "pipeline/check.hpp"
#include "pipeline/engine_files.hpp"
#include "pipeline/script_outline.hpp"

namespace moeconf {
namespace {

/// Without a source, the flags are the spec.
std::optional<Subject> subjectOfSpec(const SourcePtr& source, const Request& request,
                                     const Workspace& workspace, Findings& findings) {
  const SpecInput input{source, request.overlays, request.settings};
  std::optional<Compiled> compiled = compile(input, Purpose::Describe, workspace, findings);
  if (!compiled) {
    return std::nullopt;
  }

  Subject subject{.deployment = std::move(compiled->effective),
                  .written = std::move(compiled->files)};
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

/// Not given unless the files are scripts of ours.
Text writtenLogFolder(const Files& files) {
  const auto script =
      std::ranges::find_if(files, [](const File& file) { return !file.commands.empty(); });
  if (script == files.end() || !contains(script->source->text(), kWrittenScriptMark)) {
    return {};
  }

  const ScriptOutline outline(script->source);
  for (const Statement& statement : outline.statements()) {
    const std::string log = statement.outputFile ? literalText(*statement.outputFile) : "";
    if (log.starts_with('/') && log.ends_with("-0.log")) {
      return {parentPath(log), Origin::in(script->source, statement.outputFile->offset)};
    }
  }
  return {"", Origin::engineDefault()};
}

std::optional<Subject> subjectOfEngineFiles(Files files, std::size_t specCount,
                                            const Request& request, const Workspace& workspace,
                                            Findings& findings) {
  const Node flags = settingsTree(request.settings, findings);
  std::vector<Deployment> found =
      readEngineFiles(files, flags, workspace, findings, {.mayGuess = request.mayGuess});

  if (holdsSeveralDeployments(specCount, found)) {
    findings
        .add("unknown-file", {Origin::named(request.paths.front(), Standing::Written)},
             "there is more than one deployment here")
        .help("name one spec, or the files of one deployment");
    return std::nullopt;
  }
  if (found.empty()) {
    if (!findings.has("unknown-file")) {
      reportNothingFound(request, findings);
    }
    return std::nullopt;
  }

  if (!found.front().runtime().hasConfigFile) {
    found.front().logPath = writtenLogFolder(files);
  }
  return Subject{.deployment = std::move(found.front()), .files = std::move(files)};
}

/// All groups are one deployment here, so that each node's files may have a folder.
Files takeEngineFiles(Intake& intake, Findings& findings) {
  Files files;
  for (auto& [name, group] : intake.groups) {
    std::ranges::move(group.files, std::back_inserter(files));
    findings.adopt(std::move(group.findings));
  }
  findings.adopt(std::move(intake.manifestFindings));
  return files;
}

void setAsideFilesOfNoDeployment(Intake& intake, Findings& findings) {
  for (const SiteFile& file : intake.namedSiteFiles) {
    findings
        .add("unknown-file", {Origin::named(file.path, Standing::Written)},
             "this file describes hosts, and is not a deployment")
        .help("name an inventory with --hosts, and an hccn.conf under hccnConf in a spec");
  }
  for (const SiteFile& file : intake.foundSiteFiles) {
    intake.passOver({file.path, PassReason::NotADeployment});
  }
  for (const SourcePtr& file : intake.presetFiles) {
    intake.passOver({file->name(), PassReason::NotADeployment});
  }
}

std::optional<Subject> subjectOfIntake(Intake& intake, const Request& request,
                                       const Workspace& workspace, Findings& findings) {
  Files files = takeEngineFiles(intake, findings);
  setAsideFilesOfNoDeployment(intake, findings);
  if (findings.fatalCount() > 0) {
    return std::nullopt;
  }

  if (request.paths.empty()) {
    return subjectOfSpec(nullptr, request, workspace, findings);
  }
  if (intake.specs.size() == 1 && files.empty()) {
    return subjectOfSpec(intake.specs.front(), request, workspace, findings);
  }
  return subjectOfEngineFiles(std::move(files), intake.specs.size(), request, workspace, findings);
}

}  // namespace

std::optional<Subject> loadSubject(const Request& request, const Workspace& workspace,
                                   Findings& findings) {
  Intake intake(request.paths, request.variables, workspace.reader);
  std::optional<Subject> subject =
      subjectOfIntake(intake, request, {intake.reader(), workspace.presets}, findings);

  std::vector<PassedOver> passedOver = intake.account().passedOver;
  notePassedOver(passedOver, findings);
  if (subject) {
    subject->passedOver = std::move(passedOver);
  }
  return subject;
}

}  // namespace moeconf
