#include "runtimes/mindie/tls_rules.hpp"

#include <set>
#include <utility>

#include "document/path.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie {
namespace {

constexpr std::size_t kMostFiles = 3;

std::string keyAt(std::string_view pointer) {
  return pointerKeys(pointer).back();
}

class ConfigCheck {
 public:
  ConfigCheck(const Node& config, bool inDoubt, Findings& findings)
      : config_(config), inDoubt_(inDoubt), paths_(inDoubt, findings), findings_(findings) {}

  void checkHttpChannel(const TlsChannel& channel) {
    const Node& https = config_.at(kHttpsEnabled);
    missingKeys(
        {channel.certificate, channel.key, channel.authority.folder, channel.authority.names},
        https);
    listSize(channel.authority.names, 1);
    checkPaths(channel);

    // Revocation lists are optional, and either half turns them off.
    const Node& folder = config_.at(channel.revocations.folder);
    if (!folder.text().empty() && config_.at(channel.revocations.names).size() > 0) {
      listSize(channel.revocations.names, 0);
      checkFolderAndNames(channel.revocations);
    }
  }

  /// The engine wants these even on one node, where it uses none of them.
  void checkNodeKeys() {
    const TlsChannel& channel = kNodeChannel;
    missingKeys({channel.certificate, channel.key, channel.authority.folder,
                 channel.authority.names, channel.revocations.folder},
                config_.at(kNodeTlsEnabled));
    listSize(channel.authority.names, 1);
    listSize(channel.revocations.names, 0);
  }

  void checkNodePaths() {
    checkPaths(kNodeChannel);
    const Node& folder = config_.at(kNodeChannel.revocations.folder);
    paths_.checkNodeRevocations(folder.text(), folder);
  }

 private:
  void missingKeys(Words pointers, const Node& tlsSwitch) {
    Strings missing;
    for (const std::string_view pointer : pointers) {
      if (!config_.at(pointer).present()) {
        missing.push_back(keyAt(pointer));
      }
    }
    if (missing.empty()) {
      return;
    }

    findings_
        .add("missing-key", {tlsSwitch},
             formatted("{} is true, which needs {}", tlsSwitch.key(), listed(missing, "and")))
        .warningIf(inDoubt_)
        .help("add the missing keys, or turn it off");
  }

  void listSize(std::string_view pointer, std::size_t fewest) {
    const Node& list = config_.at(pointer);
    if (!list.isArray()) {
      return;
    }

    // The HTTP channels count each name once.
    std::set<std::string_view> names;
    for (const Node& name : list) {
      names.insert(name.text());
    }
    const std::size_t count = pointer.starts_with(kServerConfig) ? names.size() : list.size();
    if (count < fewest || count > kMostFiles) {
      findings_
          .add("key-range", {list},
               formatted("{} must name from {} to {} files, not {}", list.key(), fewest, kMostFiles,
                         count))
          .warningIf(inDoubt_);
    }
  }

  void checkPaths(const TlsChannel& channel) {
    paths_.checkFile(config_.at(channel.certificate));
    paths_.checkFile(config_.at(channel.key));
    checkFolderAndNames(channel.authority);
  }

  void checkFolderAndNames(const FolderAndNames& pointers) {
    const Node& folder = config_.at(pointers.folder);
    if (!folder.isString()) {
      return;
    }
    paths_.checkFolder(folder.text(), folder);

    for (const Node& name : config_.at(pointers.names)) {
      if (name.isString()) {
        checkName(name, folder);
      }
    }
  }

  void checkName(const Node& name, const Node& folder) {
    const bool lacksSlash =
        !folder.text().empty() && !folder.text().ends_with('/') && !name.text().starts_with('/');
    if (name.text().empty() || name.text().ends_with('/')) {
      findings_.add("tls-files", {name}, formatted("{} names no file", shown(name)))
          .warningIf(inDoubt_);
    } else if (lacksSlash) {
      findings_
          .add("tls-files", {folder},
               formatted("{} does not end in a slash, so MindIE looks for {}", folder.key(),
                         inQuotes(folder.text() + name.text())))
          .warningIf(inDoubt_)
          .help("add the slash");
    }
  }

  const Node& config_;
  bool inDoubt_;
  TlsPaths paths_;
  Findings& findings_;
};

/// The engine's install folder, if the user wrote `value` in a file in its `conf` folder.
std::optional<std::string> installFolderOf(const Node& value) {
  if (!value.origin.fromUser() || !value.origin.source) {
    return std::nullopt;
  }

  const std::string folder = parentPath(value.origin.source->name());
  if (baseName(folder) != "conf") {
    return std::nullopt;
  }
  return parentPath(folder);
}

/// Reports the first file that is missing. It is in doubt, because the config may be a copy.
void tlsFilesInstalled(const Node& config, const Reader& reader, Findings& findings) {
  const Node& https = config.at(kHttpsEnabled);
  const std::optional<std::string> installFolder = installFolderOf(https);
  if (!https.isTrue() || !installFolder) {
    return;
  }

  for (const TlsChannel& channel : channelsInUse(config)) {
    for (const std::string& file : filesOf(channel, config)) {
      const std::string path = joinPath(*installFolder, belowInstallFolder(file));
      if (reader.status(path)) {
        continue;
      }

      findings
          .add("tls-files", {https}, formatted("httpsEnabled is true, but {} does not exist", path))
          .warningIf(true)
          .help("install it, or turn HTTPS off");
      return;
    }
  }
}

}  // namespace

void TlsPaths::checkFile(const Node& path) {
  if (!path.isString()) {
    return;
  }

  if (path.text().empty() || path.text().ends_with('/')) {
    findings_
        .add("tls-files", {path},
             formatted("TLS is on, so {} must name a file, not {}", path.key(), shown(path)))
        .warningIf(inDoubt_);
    return;
  }
  checkPlace(path.text(), path);
}

void TlsPaths::checkFolder(const std::string& folder, const Node& source) {
  if (belowInstallFolder(folder) != ".") {
    checkPlace(folder, source);
    return;
  }

  findings_
      .add("tls-files", {source},
           "MindIE refuses CA files and revocation lists that lie directly in its install folder")
      .warningIf(inDoubt_)
      .help("put them in a subfolder, such as security/ca/");
}

void TlsPaths::checkNodeRevocations(const std::string& folder, const Node& source) {
  if (folder.empty()) {
    return;
  }

  findings_
      .add("tls-files", {source},
           formatted("on several nodes, MindIE checks the revocation folder {} as if it were a "
                     "file, and refuses a mode looser than 640",
                     inQuotes(folder)))
      .warningIf(true)
      .help("name no revocation list between the nodes, or run as root and chmod 600 that folder");
}

void TlsPaths::checkPlace(const std::string& path, const Node& source) {
  const std::string below = belowInstallFolder(path);
  if (below == ".." || below.starts_with("../")) {
    findings_
        .add("tls-files", {source},
             formatted("MindIE refuses {}, which is outside its install folder", inQuotes(path)))
        .warningIf(inDoubt_)
        .help("put the file below that folder");
    return;
  }

  if (path.starts_with('/') && !std::exchange(hasSeenAbsolutePath_, true)) {
    findings_
        .add("tls-files", {source},
             formatted("MindIE reads every TLS path below its install folder, so {} means {}",
                       inQuotes(path), inQuotes("<install folder>" + path)))
        .warningIf(true)
        .help("mount the files below that folder, and give their paths from there");
  }
}

void checkTls(const Deployment& deployment, const Node& config, const Reader& reader,
              Findings& findings) {
  ConfigCheck check(config, isForOlderRelease(deployment, config), findings);
  if (config.at(kNodeTlsEnabled).isTrue()) {
    check.checkNodeKeys();
  }

  for (const TlsChannel& channel : channelsInUse(config)) {
    if (channel.name == kNodeChannel.name) {
      check.checkNodePaths();
    } else {
      check.checkHttpChannel(channel);
    }
  }
  tlsFilesInstalled(config, reader, findings);
}

}  // namespace moeconf::mindie
