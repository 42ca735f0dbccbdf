#include "cli/console.hpp"
#include "cli/out_folder.hpp"
#include "cli/out_root.hpp"
#include "cli/session.hpp"
#include "document/path.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/scale.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kOutFlag{
    .name = "--out", .shortName = "-o", .value = "DIR", .help = "Write all files into this folder"};
constexpr Flag kOutRootFlag{
    .name = "--out-root", .value = "DIR", .help = "Write the files of each spec into DIR/<name>/"};
constexpr Flag kDriftFlag{.name = "--check",
                          .help = "Write nothing; exit with 3 if the folder is not up to date"};
constexpr Flag kForceFlag{.name = "--force",
                          .help = "Replace files that someone else wrote or edited"};
constexpr Flag kRunningFlag{.name = "--running",
                            .value = "FILE",
                            .help = "Scale the running service whose deployed config is FILE"};
constexpr Flag kRenderHost{
    .name = "--host", .value = "NAME", .help = "Render only the files of this host"};
constexpr Flag kFileFlag{
    .name = "--file", .value = "NAME", .help = "Print this file instead of the main one"};
constexpr Flag kRenderFormat = formatFlag("json|yaml");
constexpr std::array kRenderFlags{kOutFlag,     kOutRootFlag, kDriftFlag, kForceFlag,
                                  kRunningFlag, kRenderHost,  kFileFlag,  kRenderFormat};

bool rendersToFolder(const Arguments& arguments) {
  return arguments.has(kOutFlag) || arguments.has(kOutRootFlag);
}

void checkRenderUsage(const Arguments& arguments) {
  const bool toFolder = rendersToFolder(arguments);
  const bool hasSeveralSpecs = arguments.operands.size() > 1;

  if (arguments.has(kOutFlag) && arguments.has(kOutRootFlag)) {
    throw Failure("give either -o or --out-root");
  }
  if (hasSeveralSpecs && !arguments.has(kOutRootFlag)) {
    throw Failure("several specs need --out-root DIR");
  }
  if (hasSeveralSpecs && arguments.has(kRunningFlag)) {
    throw Failure("--running scales one deployment");
  }
  if (!toFolder && (arguments.has(kDriftFlag) || arguments.has(kForceFlag))) {
    throw Failure("--check and --force need -o DIR or --out-root DIR");
  }
  if (toFolder && arguments.has(kFileFlag)) {
    throw Failure("--file prints one file, so it excludes -o and --out-root");
  }
  if (toFolder && arguments.format(kRenderFormat) != Format::Json) {
    throw Failure("the engines read JSON only, so --format yaml is for printing, without -o");
  }
}

// From a spec to files.

/// Nothing after an error.
std::optional<Compiled> compileToDeploy(const Session& session,
                                        const std::optional<std::string>& path,
                                        Findings& findings) {
  const Node spec = session.loadSpec(path, findings);
  if (!spec.present()) {
    return std::nullopt;
  }

  auto compiled = compile(spec, Purpose::Deploy, session.workspace(), findings);
  if (findings.failed()) {
    return std::nullopt;
  }
  return compiled;
}

/// Applies `--running`.
void scaleIfAsked(const Session& session, Compiled& compiled, Findings& findings) {
  const auto runningFile = session.arguments.value(kRunningFlag);
  if (runningFile && !findings.failed()) {
    scaleRunning(compiled, *runningFile, session.workspace(), findings);
  }
}

/// Applies `--host`. The host's own files come first, and then those that it shares with others.
void keepHostFilesIfAsked(const Arguments& arguments, Compiled& compiled) {
  const auto name = arguments.value(kRenderHost);
  if (!name) {
    return;
  }

  const Deployment& deployment = compiled.stated;
  if (deployment.launcher().runsInPods) {
    throw Failure("one manifest holds all the pods, so no file belongs to one host");
  }

  const Host& host = deployment.hosts[hostIndex(deployment, *name)];
  if (deployment.launcher().placesRanks) {
    throw Failure(
        "this deployment's launcher places the ranks itself, so no file belongs to one host");
  }

  Files& files = compiled.files;
  std::erase_if(files, [&](const File& file) { return !holds(file.hosts, host.name); });

  const std::string hostFolder = hostFile(host, "");
  std::stable_partition(files.begin(), files.end(),
                        [&](const File& file) { return file.path.starts_with(hostFolder); });
}

// Printing one file.

const File& fileToPrint(const Files& files, const Arguments& arguments) {
  const std::string name = arguments.value(kFileFlag).value_or(files.front().path);

  auto found = std::ranges::find(files, name, &File::path);
  // With --host, a file may be named without its folder.
  if (found == files.end() && arguments.has(kRenderHost)) {
    found = std::ranges::find(files, name, [](const File& file) { return baseName(file.path); });
  }
  if (found != files.end()) {
    return *found;
  }

  Strings names;
  for (const File& file : files) {
    names.push_back(file.path);
  }
  throw Failure(
      formatted("there is no file {}; there are {}", inQuotes(name), listed(names, "and")));
}

void printFile(const File& file, const Arguments& arguments) {
  const Format format = arguments.format(kRenderFormat);
  const bool isOwnFormat = (file.format == FileFormat::Json && format == Format::Json) ||
                           (file.format == FileFormat::ContainerYaml && format == Format::Yaml);
  if (isOwnFormat || !arguments.has(kRenderFormat)) {
    printData(textOf(file));
  } else {
    printTree(file.tree, format);
  }
}

Exit renderToOutput(const Session& session) {
  const Arguments& arguments = session.arguments;

  Findings findings;
  auto compiled = compileToDeploy(session, arguments.firstOperand(), findings);
  if (compiled) {
    scaleIfAsked(session, *compiled, findings);
  }
  if (const Exit status = reportFindings(findings.diagnostics()); status != Exit::Fine) {
    return status;
  }

  keepHostFilesIfAsked(arguments, *compiled);
  printFile(fileToPrint(compiled->files, arguments), arguments);
  return Exit::Fine;
}

// Writing folders.

/// One deployment that is ready to be written.
struct Rendered {
  OutFolder folder;
  Strings nextSteps;
};

/// Without operands, there is one spec that has no file: the flags alone.
std::vector<std::optional<std::string>> specPaths(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    return {std::nullopt};
  }
  return {arguments.operands.begin(), arguments.operands.end()};
}

/// One run of `render -o` or `render --out-root`.
class FolderRenderer {
 public:
  explicit FolderRenderer(const Session& session)
      : session_(session), arguments_(session.arguments) {
    if (const auto root = arguments_.value(kOutRootFlag)) {
      root_.emplace(*root);
    }
  }

  /// Nothing is written unless every spec is valid. The findings of all specs are reported.
  Exit run() && {
    const auto paths = specPaths(arguments_);
    for (std::size_t index = 0; index < paths.size(); ++index) {
      showProgress("rendering", index, paths.size());
      prepare(paths[index]);
    }

    if (status_ != Exit::Fine) {
      return status_;
    }
    if (arguments_.has(kDriftFlag)) {
      return reportDrift();
    }

    printLines("warning: ", fromAllFolders(&OutFolder::warnings));
    refuseLosses();
    writeFolders();
    return Exit::Fine;
  }

 private:
  void prepare(const std::optional<std::string>& path) {
    Findings findings;
    auto compiled = compileToDeploy(session_, path, findings);
    if (compiled && root_) {
      root_->claim(compiled->stated.name, findings);
    }
    if (compiled) {
      scaleIfAsked(session_, *compiled, findings);
    }

    const std::vector<Diagnostic> diagnostics = findings.diagnostics();
    if (path && isBaseSpec(*path, diagnostics, arguments_.operands, session_.workspace().reader)) {
      printNote(*path + " is passed over: it is not complete, and another spec extends it");
      return;
    }

    status_ = std::max(status_, reportFindings(diagnostics));
    if (status_ == Exit::Fine && compiled) {
      keepHostFilesIfAsked(arguments_, *compiled);
      std::erase_if(compiled->files, [](const File& file) { return file.isEmbedded; });
      addFolder(*compiled);
    }
  }

  void addFolder(const Compiled& compiled) {
    const std::string path = folderPathOf(compiled.stated);
    const OutFolder::Options options{.oneHostOnly = arguments_.has(kRenderHost),
                                     .force = arguments_.has(kForceFlag)};
    Rendered rendered{.folder = OutFolder(path, compiled.files, options)};

    const bool isFirstDeployment = !arguments_.has(kRunningFlag);
    for (const NextStep& step : nextSteps(compiled.stated, compiled.plan, path)) {
      if (isFirstDeployment || step.when == NextStep::When::Always) {
        rendered.nextSteps.push_back(step.text);
      }
    }
    deployments_.push_back(std::move(rendered));
  }

  std::string folderPathOf(const Deployment& deployment) const {
    if (root_) {
      return root_->folderOf(*deployment.name);
    }
    return *arguments_.value(kOutFlag);
  }

  Strings fromAllFolders(const Strings& (OutFolder::*linesOf)() const) const {
    Strings lines;
    for (const Rendered& rendered : deployments_) {
      std::ranges::copy((rendered.folder.*linesOf)(), std::back_inserter(lines));
    }
    return lines;
  }

  Strings staleFolders() const { return root_ ? root_->staleFolders() : Strings{}; }

  Exit reportDrift() const {
    Strings drift = fromAllFolders(&OutFolder::warnings);
    std::ranges::copy(fromAllFolders(&OutFolder::drift), std::back_inserter(drift));
    std::ranges::copy(staleFolders(), std::back_inserter(drift));

    if (drift.empty()) {
      printMessage("no drift\n");
      return Exit::Fine;
    }
    printLines("drift: ", drift);
    return Exit::Differs;
  }

  void refuseLosses() const {
    Strings details;
    for (const std::string& loss : fromAllFolders(&OutFolder::losses)) {
      details.push_back("  " + loss);
    }

    if (!details.empty()) {
      details.emplace_back("Use --force to go ahead.");
      throw Failure("nothing was written, since this would lose:", std::move(details));
    }
  }

  void writeFolders() const {
    for (std::size_t index = 0; index < deployments_.size(); ++index) {
      showProgress("writing", index, deployments_.size());
      const OutFolder& folder = deployments_[index].folder;
      const std::string summary = folder.write();
      printLines("note: ", folder.notes());
      printLines("", {summary});
    }

    // A stale folder may belong to a service that still runs, so only the user removes it.
    for (const std::string& line : staleFolders()) {
      printNote(line + "; remove it if it is not needed");
    }

    if (deployments_.size() == 1) {
      printMessage("Next:\n");
      printLines("  - ", deployments_.front().nextSteps);
    }
  }

  const Session& session_;
  const Arguments& arguments_;
  std::optional<OutRoot> root_;
  std::vector<Rendered> deployments_;
  Exit status_ = Exit::Fine;
};

Exit runRender(Session& session) {
  checkRenderUsage(session.arguments);
  if (rendersToFolder(session.arguments)) {
    return FolderRenderer(session).run();
  }
  return renderToOutput(session);
}

}  // namespace

constexpr Command kRenderCommand{
    .name = "render",
    .summary = "Print or write the engine's files",
    .operands = {.usage = "[SPEC...]", .most = Operands::kUnlimited},
    .example = "moeconf render prod.yaml -o out",
    .ownFlags = kRenderFlags,
    .takesSpecFlags = true,
    .run = runRender,
};

}  // namespace moeconf::cli
