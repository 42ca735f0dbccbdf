#include "runtimes/mindie/tls.hpp"

#include "document/path.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

/// config.json names some files by a folder and a list of names. Both are JSON Pointers.
struct FolderAndNames {
  std::string_view folder;
  std::string_view names;
};

/// Where config.json has the files of one channel, by JSON Pointer.
struct ChannelPointers {
  /// Its name in a spec.
  std::string_view channel;
  std::string_view certificate;
  std::string_view key;
  /// Only releases before 3.0 have this key.
  std::string_view passphrase;
  FolderAndNames authority;
  FolderAndNames revocations;
};

/// The three HTTP channels share this folder.
constexpr std::string_view kHttpCaFolder = "/ServerConfig/tlsCaPath";

constexpr std::array kChannels{
    ChannelPointers{.channel = "infer",
                    .certificate = "/ServerConfig/tlsCert",
                    .key = "/ServerConfig/tlsPk",
                    .passphrase = "/ServerConfig/tlsPkPwd",
                    .authority = {kHttpCaFolder, "/ServerConfig/tlsCaFile"},
                    .revocations = {"/ServerConfig/tlsCrlPath", "/ServerConfig/tlsCrlFiles"}},
    ChannelPointers{.channel = "management",
                    .certificate = "/ServerConfig/managementTlsCert",
                    .key = "/ServerConfig/managementTlsPk",
                    .passphrase = "/ServerConfig/managementTlsPkPwd",
                    .authority = {kHttpCaFolder, "/ServerConfig/managementTlsCaFile"},
                    .revocations = {"/ServerConfig/managementTlsCrlPath",
                                    "/ServerConfig/managementTlsCrlFiles"}},
    ChannelPointers{
        .channel = "metrics",
        .certificate = "/ServerConfig/metricsTlsCert",
        .key = "/ServerConfig/metricsTlsPk",
        .passphrase = "/ServerConfig/metricsTlsPkPwd",
        .authority = {kHttpCaFolder, "/ServerConfig/metricsTlsCaFile"},
        .revocations = {"/ServerConfig/metricsTlsCrlPath", "/ServerConfig/metricsTlsCrlFiles"}},
    ChannelPointers{
        .channel = "cluster",
        .certificate = "/BackendConfig/interNodeTlsCert",
        .key = "/BackendConfig/interNodeTlsPk",
        .passphrase = "/BackendConfig/interNodeTlsPkPwd",
        .authority = {"/BackendConfig/interNodeTlsCaPath", "/BackendConfig/interNodeTlsCaFiles"},
        .revocations = {"/BackendConfig/interNodeTlsCrlPath",
                        "/BackendConfig/interNodeTlsCrlFiles"}},
};

void refuseMissingChannels(const Node& tls, Findings& findings) {
  for (const std::string_view channel : {"ccae", "etcd"}) {
    if (tls[channel].isObject()) {
      refuse(tls[channel].origin, formatted("tls.{}", channel), "mixed MindIE", "remove it",
             findings);
    }
  }
}

void refuseSeparateHttpSwitches(const Node& tls, Findings& findings) {
  for (const std::string_view channel : {"management", "metrics"}) {
    if (isTlsOff(tls, channel) && !isTlsOff(tls, "infer")) {
      refuse(tls[channel].origin, formatted("tls.{}: false", channel), "mixed MindIE",
             "one switch serves all HTTP ports: set tls.infer: false", findings);
    }
  }
}

void writeTlsSwitches(Node& config, const Node& tls) {
  const Node off(false, tls.origin);
  if (isTlsOff(tls, "infer")) {
    config.setAt(kHttpsEnabled, off);
  }
  if (isTlsOff(tls, "cluster")) {
    config.setAt("/ServerConfig/interCommTLSEnabled", off);
    config.setAt("/BackendConfig/interNodeTLSEnabled", off);
  }
}

/// With a slash at its end, as config.json wants it.
std::string folderOfFile(const std::string& path) {
  const std::string parent = parentPath(path);
  return parent.empty() ? "./" : joinPath(parent, "");
}

void writeFolderAndName(Node& config, const FolderAndNames& pointers, const Node& file,
                        Findings& findings) {
  if (!file.isString()) {
    return;
  }

  Node folder(folderOfFile(file.text()), file.origin);
  const Node& earlier = config.at(pointers.folder);
  if (earlier.origin.fromUser() && !equal(earlier, folder)) {
    refuse(file.origin, "a second folder of CA files", "config.json",
           "keep the infer, management and metrics CA files in one folder", findings);
  }

  config.setAt(pointers.folder, std::move(folder));
  config.setAt(pointers.names, Node::array({Node(baseName(file.text()), file.origin)}));
}

void writeChannelFiles(Node& config, const Node& tls, const ChannelPointers& pointers,
                       Findings& findings) {
  const std::string_view channel = pointers.channel;
  config.setAt(pointers.certificate, tlsFile(tls, channel, "cert"));
  config.setAt(pointers.key, tlsFile(tls, channel, "key"));
  writeFolderAndName(config, pointers.authority, tlsFile(tls, channel, "caCert"), findings);
  writeFolderAndName(config, pointers.revocations, tlsFile(tls, channel, "crl"), findings);

  const Node& passphrase = tlsFile(tls, channel, "passphraseFile");
  if (config.at(pointers.passphrase).present()) {
    config.setAt(pointers.passphrase, passphrase);
  } else {
    refuse(passphrase.origin, "passphraseFile", "MindIE 3.0's config.json",
           "use a key without a passphrase", findings);
  }
}

}  // namespace

bool isTlsOff(const Node& tls, std::string_view channel) {
  return tls.boolean() == false || tls[channel].boolean() == false;
}

const Node& tlsFile(const Node& tls, std::string_view channel, std::string_view key) {
  const Node& own = tls[channel][key];
  return own.present() ? own : tls[key];
}

void writeTls(Node& config, const Node& tls, Findings& findings) {
  refuseMissingChannels(tls, findings);
  refuseSeparateHttpSwitches(tls, findings);

  writeTlsSwitches(config, tls);
  for (const ChannelPointers& pointers : kChannels) {
    writeChannelFiles(config, tls, pointers, findings);
  }
}

}  // namespace moeconf::mindie
