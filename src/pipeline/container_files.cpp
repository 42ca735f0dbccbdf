#include "pipeline/container_files.hpp"

#include "catalog/engine_catalog.hpp"
#include "document/path.hpp"
#include "forms/forms.hpp"
#include "launchers/containers/container.hpp"
#include "pipeline/engine.hpp"

namespace moeconf {
namespace {

/// Gives an embedded script the files beside it.
class Neighbours final : public Reader {
 public:
  explicit Neighbours(const EmbeddedScript& script) : sources_(script.neighbours) {}

  std::shared_ptr<Source> embeddedSource(const std::string& path) const override {
    const auto found = sources_.find(baseName(path));
    return found == sources_.end() ? nullptr : found->second;
  }
  std::optional<FileStatus> status(const std::string& path) const override {
    return embeddedSource(path) ? std::optional(FileStatus{}) : std::nullopt;
  }
  OpenedFile open(const std::string& /*path*/) const override {
    return {.failure = "no such file"};
  }

 private:
  const std::map<std::string, std::shared_ptr<Source>>& sources_;
};

File readEmbeddedScript(const EmbeddedScript& embedded, ShellVariables variables,
                        Findings& findings) {
  File script = embedded.script;
  variables.insert(script.standIns.begin(), script.standIns.end());

  const Neighbours neighbours(embedded);
  File read = forms::readScript(script.source, {variables, neighbours}, findings);
  if (read.commands.empty()) {
    findings.add("unknown-file", {Origin::in(script.source, 0)}, "this script starts no engine");
  }

  script.tree = std::move(read.tree);
  script.commands = std::move(read.commands);
  script.scripts = std::move(read.scripts);
  return script;
}

void noteOtherCode(const File& file, Findings& findings) {
  if (file.hasOtherCode && file.tree.present()) {
    findings.skipped(
        formatted("the shell code in {}, which is not as this release writes it", file.path),
        "render the folder again");
  }
}

}  // namespace

std::optional<Files> readContainerFile(const SourcePtr& source, const ShellVariables& variables,
                                       Findings& findings) {
  if (!contains(source->text(), containers::kFingerprintLabel)) {
    return std::nullopt;
  }

  for (const Launcher* launcher : launchers()) {
    const Wrapper* wrapper = launcher->wrapper();
    std::optional<Unpacked> unpacked =
        wrapper != nullptr ? wrapper->unpack(source, findings) : std::nullopt;
    if (!unpacked) {
      continue;
    }

    noteOtherCode(unpacked->files.front(), findings);
    for (const EmbeddedScript& script : unpacked->scripts) {
      unpacked->files.push_back(readEmbeddedScript(script, variables, findings));
    }
    return std::move(unpacked->files);
  }
  return std::nullopt;
}

Files adoptLauncherOfFiles(EngineFacts& engine, const Files& files) {
  const auto isOfOtherLauncher = [&](const File& file) {
    return holds(engine.otherLaunchers, file.launcher);
  };
  if (const auto found = std::ranges::find_if(files, isOfOtherLauncher); found != files.end()) {
    engine.useLauncher(launcherTraits(found->launcher));
  }

  Files recognised;
  std::ranges::copy_if(files, std::back_inserter(recognised),
                       [&](const File& file) { return engineRecognises(engine, file); });
  if (std::ranges::all_of(recognised, &File::describesContainers)) {
    return {};
  }
  return recognised;
}

void noteUnusedContainerFiles(const Files& files, const std::vector<Deployment>& found,
                              Findings& findings) {
  for (const File& file : files) {
    const auto readsIt = [&](const Deployment& deployment) {
      return deployment.launcher().name == file.launcher;
    };
    if (!file.describesContainers() || std::ranges::any_of(found, readsIt)) {
      continue;
    }

    findings
        .add("unknown-file", {Origin::in(file.source, 0)},
             found.empty() ? "the start scripts that this file runs are not among the files"
                           : "this file is for another launcher than the files beside it")
        .help(found.empty() ? "name the whole folder" : "remove it, or render the folder again");
  }
}

}  // namespace moeconf
