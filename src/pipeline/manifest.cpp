#include "pipeline/manifest.hpp"

#include "document/json.hpp"
#include "document/path.hpp"
#include "document/print.hpp"

namespace moeconf {
namespace {

constexpr Int kManifestVersion = 1;

/// Anyone may have written a manifest, so it must not make moeconf delete a file outside the
/// folder.
bool isInsideFolder(const std::string& name) {
  const bool isHiddenOrOutside = name.starts_with('/') || name.starts_with('.');
  return !name.empty() && !contains(name, std::string_view("\0", 1)) && !isHiddenOrOutside &&
         name == normalPath(name);
}

bool isManifestEntry(const Node& file) {
  return file.isString() && isInsideFolder(file.key());
}

void addManifestEntries(const Node& files, Manifest& manifest) {
  for (const Node& file : files) {
    if (!isManifestEntry(file)) {
      continue;
    }
    Strings& hashes = manifest.hashes[file.key()];
    for (const std::string_view hash : split(file.text(), " ")) {
      hashes.emplace_back(hash);
    }
  }
}

/// Each entry has a line of its own, so most entries survive a cut or a merge conflict. Of a
/// conflict, both sides count.
Manifest recoveredManifest(std::string_view text) {
  Manifest manifest;
  for (const std::string_view line : split(text, "\n")) {
    std::string_view entry = trim(line);
    if (entry.ends_with(',')) {
      entry.remove_suffix(1);
    }

    std::string ignoredFailure;
    addManifestEntries(parseJsonText(Node(formatted("{{{}}}", entry)), ignoredFailure), manifest);
  }
  return manifest;
}

std::string_view whyManifestIsNotJson(std::string_view text) {
  if (trim(text).empty()) {
    return "it is empty";
  }
  if (containsAny(text, {"<<<<<<<", ">>>>>>>"})) {
    return "it has the markers of a merge conflict";
  }
  return "it is not valid JSON";
}

ParsedManifest damagedManifest(Manifest remains, std::string_view cause) {
  return {std::move(remains), ManifestState::Damaged, formatted("is damaged: {}", cause)};
}

}  // namespace

ParsedManifest parseManifest(const std::string& text) {
  std::string ignoredFailure;
  const Node tree = parseJsonText(Node(text), ignoredFailure);
  if (!tree.present()) {
    return damagedManifest(recoveredManifest(text), whyManifestIsNotJson(text));
  }

  const Node& version = tree["version"];
  if (version.integer() > kManifestVersion) {
    return {.state = ManifestState::FromLaterRelease,
            .problem =
                formatted("has format version {}, and this moeconf reads up to {}; use a newer one",
                          version.text(), kManifestVersion)};
  }

  const Node& files = tree["files"];
  if (!files.isObject()) {
    return damagedManifest({}, "it has no list of files");
  }

  Manifest manifest;
  addManifestEntries(files, manifest);
  if (version.integer() != kManifestVersion) {
    return damagedManifest(std::move(manifest), "it has no valid version");
  }
  if (const auto bad = std::ranges::find_if_not(files, isManifestEntry); bad != files.end()) {
    return damagedManifest(std::move(manifest),
                           formatted("its entry {} is not valid", inQuotes(bad->key())));
  }
  return {.manifest = std::move(manifest)};
}

std::string Manifest::text() const {
  Node files = Node::object();
  for (const auto& [name, fileHashes] : hashes) {
    files.set(name, join(fileHashes, " "));
  }
  return toJson(Node::object({{"version", kManifestVersion}, {"files", std::move(files)}}));
}

bool Manifest::matches(const std::string& name, const std::string& hash) const {
  return lists(name) && holds(hashes.at(name), hash);
}

}  // namespace moeconf
