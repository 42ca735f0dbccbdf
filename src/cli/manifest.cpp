#include "cli/manifest.hpp"

#include "cli/exit.hpp"
#include "document/json.hpp"
#include "document/path.hpp"
#include "document/print.hpp"

namespace moeconf::cli {
namespace {

constexpr Int kManifestVersion = 1;

/// Anyone may have written a manifest, so it must not make moeconf delete a file outside the
/// folder.
bool isInsideFolder(const std::string& name) {
  return name == normalPath(name) && !name.starts_with('/') && !name.starts_with('.');
}

}  // namespace

Manifest Manifest::parse(const std::string& text, const std::string& path) {
  std::string ignoredFailure;
  const Node tree = parseJsonText(Node(text), ignoredFailure);

  const Node& version = tree["version"];
  if (version.integer() > kManifestVersion) {
    throw Failure(
        formatted("{} has format version {}, and this moeconf reads up to {}; use a newer one",
                  path, version.text(), kManifestVersion));
  }

  Manifest manifest;
  for (const Node& file : tree["files"]) {
    if (isInsideFolder(file.key())) {
      const auto words = split(file.text(), " ");
      manifest.hashes[file.key()] = {words.begin(), words.end()};
    }
  }
  return manifest;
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

}  // namespace moeconf::cli
