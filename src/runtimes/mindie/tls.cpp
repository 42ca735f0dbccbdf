#include "runtimes/mindie/tls.hpp"

#include "document/path.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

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
    config.setAt(kNodeTlsEnabled, off);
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
    refuseSecondCaFolder(file, findings);
    return;
  }

  config.setAt(pointers.folder, std::move(folder));
  config.setAt(pointers.names, Node::array({Node(baseName(file.text()), file.origin)}));
}

void writeChannelFiles(Node& config, const Node& tls, const TlsChannel& pointers,
                       Findings& findings) {
  const std::string_view channel = pointers.name;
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

bool namesOwnFiles(const Node& tls, std::string_view channel) {
  const auto isNamed = [&](std::string_view key) { return tlsFile(tls, channel, key).present(); };
  return std::ranges::any_of(Words{"caCert", "cert", "key"}, isNamed);
}

void clearRevocations(Node& config, const FolderAndNames& pointers) {
  config.setAt(pointers.folder, "");
  config.setAt(pointers.names, Node::array());
}

/// The engine demands each revocation list that its config names. A stock list does not belong to
/// a user's own certificates, and the folder of the nodes' list fails the engine's check.
void dropStockRevocations(Node& config, const Node& tls, const TlsChannel& channel,
                          const Role& role) {
  const bool isForNodes = channel.name == kNodeChannel.name;
  const bool isUnwanted =
      namesOwnFiles(tls, channel.name) || (isForNodes && role.nodesPerInstance.above(1));
  if (!isUnwanted || isTlsOff(tls, channel.name) || tlsFile(tls, channel.name, "crl").present()) {
    return;
  }

  clearRevocations(config, channel.revocations);
  if (isForNodes) {
    clearRevocations(config,
                     {"/ServerConfig/interCommTlsCrlPath", "/ServerConfig/interCommTlsCrlFiles"});
  }
}

/// Then one listener serves everything, with the infer channel's files.
bool hasOneHttpPort(const Node& config) {
  const Node& port = config.at(kServicePort);
  const Node& management = config.at(kManagementPort);
  return equal(port, config.at(kMetricsPort)) && (!management.present() || equal(port, management));
}

}  // namespace

void refuseSecondCaFolder(const Node& file, Findings& findings) {
  refuse(file.origin, "a second folder of CA files", "config.json",
         "keep the infer, management and metrics CA files in one folder", findings);
}

bool isTlsOff(const Node& tls, std::string_view channel) {
  return tls.boolean() == false || tls[channel].boolean() == false;
}

const Node& tlsFile(const Node& tls, std::string_view channel, std::string_view key) {
  const Node& own = tls[channel][key];
  return own.present() ? own : tls[key];
}

void writeTls(Node& config, const Node& tls, const Role& role, Findings& findings) {
  refuseMissingChannels(tls, findings);
  refuseSeparateHttpSwitches(tls, findings);

  writeTlsSwitches(config, tls);
  for (const TlsChannel& channel : kTlsChannels) {
    writeChannelFiles(config, tls, channel, findings);
    dropStockRevocations(config, tls, channel, role);
  }
}

std::string belowInstallFolder(const std::string& path) {
  return normalPath("./" + path);
}

std::vector<TlsChannel> channelsInUse(const Node& config) {
  std::vector<TlsChannel> channels;
  if (config.at(kHttpsEnabled).isTrue()) {
    channels.push_back(kInferChannel);
    if (!hasOneHttpPort(config)) {
      channels.insert(channels.end(), {kManagementChannel, kMetricsChannel});
    }
  }
  if (config.at(kNodeTlsEnabled).isTrue() && config.at(kSeveralNodes).isTrue()) {
    channels.push_back(kNodeChannel);
  }
  return channels;
}

Strings filesOf(const TlsChannel& channel, const Node& config) {
  Strings paths;
  const auto addFrom = [&](const FolderAndNames& pointers) {
    const std::string& folder = config.at(pointers.folder).text();
    for (const Node& name : config.at(pointers.names)) {
      if (!folder.empty() && name.isString()) {
        paths.push_back(folder + name.text());
      }
    }
  };

  addFrom(channel.authority);
  for (const std::string_view pointer : {channel.certificate, channel.key, channel.passphrase}) {
    if (const std::string& path = config.at(pointer).text(); !path.empty()) {
      paths.push_back(path);
    }
  }
  addFrom(channel.revocations);
  return paths;
}

}  // namespace moeconf::mindie
