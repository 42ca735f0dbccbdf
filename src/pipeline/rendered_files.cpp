#include "pipeline/rendered_files.hpp"

#include "document/path.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/manifest.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kRenderAgainHelp = "restore it, or render the folder again with --force";

/// Nothing unless the path names a plain file that can be read. A pipe would block.
std::optional<std::string> bytesOfPlainFile(const std::string& path, const Reader& reader) {
  if (!reader.status(path)) {
    return std::nullopt;
  }
  const OpenedFile file = reader.open(path);
  if (!file.stream) {
    return std::nullopt;
  }

  std::string bytes;
  readUpTo(*file.stream, kMaxFileBytes, bytes);
  return bytes;
}

ParsedManifest readManifestAt(const std::string& path, const Reader& reader) {
  const std::optional<std::string> text = bytesOfPlainFile(path, reader);
  if (!text) {
    return {.state = ManifestState::Damaged, .problem = "cannot be read"};
  }
  return parseManifest(*text);
}

/// `isUnder` takes `.` for a folder's name.
bool isInScope(const std::string& path, const ManifestPath& manifest) {
  const bool isWholeFolder = manifest.scope == normalPath(parentPath(manifest.path));
  return isWholeFolder || isUnder(path, manifest.scope);
}

/// Nothing for a reason that is no loss.
std::optional<std::string> lossOf(const PassedOver& passed) {
  if (passed.reason == PassReason::Empty) {
    return "is empty";
  }
  if (passed.reason == PassReason::Unreadable) {
    return describeReason(passed);
  }

  // Such a file is whole. If its script is lost, that has a finding of its own.
  if (passed.reason == PassReason::UnloadedEnv) {
    return std::nullopt;
  }
  if (baseName(passed.path) == "env") {
    return "does not consist of NAME=value lines";
  }
  return passed.path.ends_with(".sh") ? "starts no engine" : "configures no engine";
}

}  // namespace

void RenderedFiles::addManifest(const ManifestPath& manifest, const Reader& reader,
                                Findings& findings) {
  const Origin origin = Origin::named(manifest.path, Standing::Written);
  ParsedManifest parsed = readManifestAt(manifest.path, reader);

  if (parsed.state != ManifestState::Whole) {
    Finding& finding = findings.add("manifest", {origin}, "the manifest " + parsed.problem);
    if (parsed.state == ManifestState::Damaged) {
      finding.help(std::string(kRenderAgainHelp));
    }
    return;
  }

  Strings gone;
  for (auto& [name, hashes] : parsed.manifest.hashes) {
    const std::string path = normalPath(joinPath(parentPath(manifest.path), name));
    if (!isInScope(path, manifest)) {
      continue;
    }

    const std::optional<FileStatus> status = reader.status(path);
    if (!status || status->isFolder) {
      gone.push_back(name);
    } else {
      hashesByPath_[path] = std::move(hashes);
    }
  }

  if (!gone.empty()) {
    findings
        .add("manifest", {origin},
             formatted("the folder has lost {} that moeconf wrote: {}",
                       counted(std::ssize(gone), "file"), listed(gone, "and")))
        .help("restore what is gone, or render the folder again");
  }
}

bool RenderedFiles::reportIfLost(const PassedOver& passed, const Reader& reader,
                                 Findings& findings) const {
  const std::optional<std::string> loss = lossOf(passed);
  if (!loss || isAsRendered(passed.path, reader)) {
    return false;
  }

  findings
      .add("manifest", {Origin::named(passed.path, Standing::Written)},
           formatted("moeconf wrote this file, but it {}", *loss))
      .help(std::string(kRenderAgainHelp));
  return true;
}

/// A patch can make a file that moeconf does not recognise, such as a script for another proxy.
bool RenderedFiles::isAsRendered(const std::string& path, const Reader& reader) const {
  const std::optional<std::string> text = bytesOfPlainFile(path, reader);
  return text && holds(hashesByPath_.at(path), fingerprintOf(baseName(path), *text).hash);
}

}  // namespace moeconf
