#include "pipeline/intake.hpp"

#include "document/path.hpp"
#include "pipeline/engine_input.hpp"

namespace moeconf {
namespace {

/// A script gives the path that the file has on its host, so only the name is compared.
bool anyScriptNames(const Files& files, const std::string& name) {
  const auto isName = [&](const ShellWord& word) {
    return word.text == name || word.text.ends_with("/" + name) || word.text.ends_with("=" + name);
  };
  const auto hasName = [&](const ShellCommand& command) {
    return std::ranges::any_of(command.words, isName);
  };
  return std::ranges::any_of(
      files, [&](const File& file) { return std::ranges::any_of(file.commands, hasName); });
}

}  // namespace

OpenedFile RecordingReader::open(const std::string& path) const {
  OpenedFile file = inner_.open(path);
  if (file.stream) {
    opened_.insert(normalPath(path));
  }
  return file;
}

Strings checkedPaths(const FileAccount& account) {
  Strings paths;
  std::ranges::merge(account.checked, account.manifests, std::back_inserter(paths));
  return paths;
}

Intake::Intake(const Strings& paths, const ShellVariables& variables, const Reader& reader)
    : disk_(reader), laterReads_(reader) {
  FoundPaths found = findPaths(paths, reader);

  for (const ManifestPath& manifest : found.manifests) {
    rendered_.addManifest(manifest, reader, manifestFindings);
    manifests_.insert(manifest.path);
  }
  for (PassedOver& passed : found.passedOver) {
    passedOver_.emplace(passed.path, std::move(passed));
  }

  std::deque<ReadInput> inputs;
  for (std::size_t done = 0; done < found.files.size(); ++done) {
    reader.progress("reading", done, found.files.size());
    inputs.push_back(read(std::move(found.files[done]), variables));
  }
  sortAll(std::move(inputs));
  admitFlagFilesThatScriptsName();
}

Intake::ReadInput Intake::read(InputPath path, const ShellVariables& variables) {
  const std::string normal = normalPath(path.path);
  if (path.provenance == Provenance::Found && rendered_.lists(normal)) {
    path.provenance = Provenance::Rendered;
  }

  const RecordingReader reader(disk_);
  Findings findings;
  Input input = identify(path, variables, reader, findings);

  // What a script loads is checked only if that script starts an engine.
  if (std::holds_alternative<File>(input) || std::holds_alternative<SeparateLaunches>(input)) {
    std::ranges::copy_if(reader.opened(), std::inserter(loadedByScripts_, loadedByScripts_.end()),
                         [&](const std::string& opened) { return opened != normal; });
  }
  return {std::move(path), std::move(input), std::move(findings)};
}

/// A script that another one runs has been read there, with its arguments.
void Intake::sortAll(std::deque<ReadInput> inputs) {
  std::map<std::string, int> runners;
  const auto countRuns = [&](const ReadInput& each, int change) {
    if (const File* file = std::get_if<File>(&each.input)) {
      for (const std::string& path : file->launchingFiles) {
        runners[path] += change;
      }
    }
  };

  for (const ReadInput& each : inputs) {
    countRuns(each, 1);
  }

  for (; !inputs.empty(); inputs.pop_front()) {
    ReadInput& each = inputs.front();
    const std::string normal = normalPath(each.path.path);
    if (runners[normal] > 0) {
      // Of two scripts that run each other, one must stay.
      countRuns(each, -1);
      checked_.insert(normal);
      continue;
    }

    groups[each.path.group].findings.adopt(std::move(each.findings));
    sort(each.path, std::move(each.input));
  }
}

void Intake::sort(const InputPath& path, Input input) {
  if (std::holds_alternative<MissingFile>(input)) {
    return;
  }
  if (auto* passed = std::get_if<PassedOver>(&input)) {
    addPassedOver(path, std::move(*passed));
    return;
  }
  if (auto* doubtful = std::get_if<DoubtfulFlagFile>(&input)) {
    doubtfulFlagFiles_.emplace_back(path, std::move(doubtful->file));
    return;
  }

  checked_.insert(normalPath(path.path));
  if (auto* file = std::get_if<File>(&input)) {
    addEngineFile(path, std::move(*file));
  } else if (auto* outer = std::get_if<ContainerFile>(&input)) {
    std::ranges::move(outer->files, std::back_inserter(groups[path.group].files));
  } else if (auto* launches = std::get_if<SeparateLaunches>(&input)) {
    for (File& launch : launches->files) {
      // No folder has such a name. The digits keep the groups in the order of the file.
      groups[formatted("{}\n{:08}", path.path, groups.size())].files.push_back(std::move(launch));
    }
  } else if (auto* spec = std::get_if<SpecFile>(&input)) {
    specs.push_back(std::move(spec->source));
  } else if (auto* presets = std::get_if<PresetFile>(&input)) {
    presetFiles.push_back(std::move(presets->source));
  } else if (auto* site = std::get_if<SiteFile>(&input)) {
    const bool isNamed = path.provenance == Provenance::Named;
    (isNamed ? namedSiteFiles : foundSiteFiles).push_back(std::move(*site));
  }
}

void Intake::addEngineFile(const InputPath& path, File file) {
  if (needsScriptToLoadIt(file)) {
    passOver({path.path, PassReason::UnloadedEnv});
  }
  groups[path.group].files.push_back(std::move(file));
}

void Intake::addPassedOver(const InputPath& path, PassedOver passed) {
  const bool isRendered = path.provenance == Provenance::Rendered;
  if (isRendered && rendered_.reportIfLost(passed, disk_, manifestFindings)) {
    checked_.insert(path.path);
    return;
  }
  passedOver_.emplace(normalPath(path.path), std::move(passed));
}

void Intake::admitFlagFilesThatScriptsName() {
  for (auto& [path, file] : doubtfulFlagFiles_) {
    if (anyScriptNames(groups[path.group].files, baseName(path.path))) {
      sort(path, std::move(file));
    } else {
      addPassedOver(path, {path.path, PassReason::Foreign});
    }
  }
}

bool Intake::wasUsed(const std::string& path) const {
  const std::string normal = normalPath(path);
  return loadedByScripts_.contains(normal) || laterReads_.opened().contains(normal);
}

void Intake::passOver(PassedOver passed) {
  const std::string normal = normalPath(passed.path);
  checked_.erase(normal);
  passedOver_.insert_or_assign(normal, std::move(passed));
}

FileAccount Intake::account() const {
  FileAccount account{.manifests = {manifests_.begin(), manifests_.end()}};

  std::set<std::string> checked = checked_;
  for (const auto& [path, passed] : passedOver_) {
    if (wasUsed(path)) {
      checked.insert(path);
    } else if (!checked.contains(path)) {
      account.passedOver.push_back(passed);
    }
  }

  account.checked.assign(checked.begin(), checked.end());
  return account;
}

}  // namespace moeconf
