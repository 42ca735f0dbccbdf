#include "launchers/mindie_deploy/tls.hpp"

#include "document/path.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie_deploy {
namespace {

struct TlsFile {
  std::string_view configKey;
  std::string_view specKey;
  std::string stockPath;
};

auto filesOf(const TlsChannel& channel) {
  const std::string& folder = channel.folder;
  return std::array{TlsFile{"ca_cert", "caCert", folder + "certs/" + channel.caFile},
                    TlsFile{"tls_cert", "cert", folder + "certs/cert.pem"},
                    TlsFile{"tls_key", "key", folder + "keys/cert.key.pem"},
                    TlsFile{"tls_passwd", "passphraseFile", folder + "pass/key_pwd.txt"},
                    TlsFile{"tls_crl", "crl", ""}};
}

bool hasChannelOff(const Node& tls) {
  return std::ranges::any_of(tls, [](const Node& entry) { return entry.boolean() == false; });
}

Node mainSwitchFor(const Node& tls) {
  if (hasChannelOff(tls)) {
    return Node(Node::Kind::Null);
  }
  return {tls.boolean().value_or(true), tls.origin};
}

Node channelFiles(const Node& tls, const TlsChannel& channel) {
  Node paths = Node::object();
  for (TlsFile& file : filesOf(channel)) {
    const Node& given = mindie::tlsFile(tls, channel.name, file.specKey);
    paths.set(file.configKey, given.present() ? given : Node(std::move(file.stockPath)));
  }
  return paths;
}

/// Adds to `tls` the channel's paths that are not the stock ones.
void addOwnFiles(Node& tls, const Node& paths, const TlsChannel& channel) {
  for (const TlsFile& file : filesOf(channel)) {
    const Node& path = paths[file.configKey];
    const bool isOwn = path.isString() && !path.text().empty() && path.text() != file.stockPath;
    if (isOwn) {
      tls.setAt(formatted("/{}/{}", channel.name, file.specKey), path);
    }
  }
}

bool namesSecondCaFolder(const Node& tls, std::string_view channel) {
  const Node& first = mindie::tlsFile(tls, "infer", "caCert");
  const Node& own = mindie::tlsFile(tls, channel, "caCert");
  return first.isString() && own.isString() && !inOneFolder(first.text(), own.text());
}

}  // namespace

std::vector<TlsChannel> channelsOf(const Deployment& deployment) {
  std::vector<TlsChannel> channels;
  if (deployment.hardware == nullptr) {
    return channels;
  }

  for (const Node& entry : scriptDefaults(deployment).section("tls channels")) {
    const std::string prefix = Text(entry["key"]).valueOr(entry.key());
    channels.push_back({.name = entry.key(),
                        .switchKey = prefix + "_tls_enable",
                        .filesKey = prefix + "_tls_items",
                        .folder = "./security/" + entry["folder"].text() + "/security/",
                        .caFile = Text(entry["ca"]).valueOr("ca.pem"),
                        .onlyWhenNamed = entry["onlyWhenNamed"].isTrue()});
  }
  return channels;
}

bool inOneFolder(std::string_view path, std::string_view other) {
  return parentPath(normalPath(path)) == parentPath(normalPath(other));
}

void refuseSecondCaFolders(const Node& tls, Findings& findings) {
  if (mindie::isTlsOff(tls, "infer")) {
    return;
  }

  for (const std::string_view channel : kOtherHttpChannels) {
    if (namesSecondCaFolder(tls, channel)) {
      mindie::refuseSecondCaFolder(mindie::tlsFile(tls, channel, "caCert"), findings);
    }
  }
}

Node tlsConfigOf(const Deployment& deployment) {
  const Node& tls = deployment.tls;
  Node config = Node::object({{kTlsSwitchKey, mainSwitchFor(tls)}});

  // Where the channels' own switches apply, the deploy script needs all of them.
  const bool needsAllChannels = config[kTlsSwitchKey].isNull();
  for (const TlsChannel& channel : channelsOf(deployment)) {
    const Node& given = tls[channel.name];
    const bool isWanted = given.present() || !channel.onlyWhenNamed;
    if (!isWanted && !needsAllChannels) {
      continue;
    }

    const bool isOn = isWanted && !mindie::isTlsOff(tls, channel.name);
    config.set(channel.switchKey, {isOn, given.origin});
    config.set(channel.filesKey, channelFiles(tls, channel));
  }

  merge(config, scriptDefaults(deployment).section("tls"));
  return config;
}

Node tlsInSpec(const Deployment& deployment, const Node& config) {
  const Node& mainSwitch = config[kTlsSwitchKey];
  if (mainSwitch.boolean() == false) {
    return false;
  }

  Node tls;
  const bool channelSwitchesApply = mainSwitch.isNull();
  for (const TlsChannel& channel : channelsOf(deployment)) {
    if (channelSwitchesApply && config[channel.switchKey].boolean() == false) {
      tls.set(channel.name, false);
    } else {
      addOwnFiles(tls, config[channel.filesKey], channel);
    }
  }

  // A spec refuses these, so they are left to a patch.
  for (const std::string_view channel : kOtherHttpChannels) {
    if (namesSecondCaFolder(tls, channel)) {
      tls.takeAt(formatted("/{}/caCert", channel));
    }
  }

  // A patch cannot write null. A channel that is off does, and a patch can turn that one on again.
  if (channelSwitchesApply && !hasChannelOff(tls)) {
    tls.set("ccae", false);
  }
  return tls;
}

}  // namespace moeconf::mindie_deploy
