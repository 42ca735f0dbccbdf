#include "runtimes/mindie/tls.hpp"

#include "document/path.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

bool isOff(const Node& tls, std::string_view channel) {
  return tls.boolean() == false || tls[channel].boolean() == false;
}

bool someChannelOff(const Node& tls) {
  return std::ranges::any_of(tls, [](const Node& entry) { return entry.boolean() == false; });
}

const Node& fileFor(const Node& tls, std::string_view channel, std::string_view key) {
  return tls[channel][key].present() ? tls[channel][key] : tls[key];
}

/// The vendor keeps each channel's files in a folder of the same layout.
Node splitItems(const Node& tls, const Node& channel) {
  const std::string folder = formatted("./security/{}/security/", channel["folder"].text());
  const auto item = [&](std::string_view key, std::string stock) {
    const Node& own = fileFor(tls, channel.key(), key);
    return own.present() ? own : Node(std::move(stock));
  };
  return Node::object(
      {{"ca_cert", item("caCert", folder + "certs/" + Text(channel["ca"]).valueOr("ca.pem"))},
       {"tls_cert", item("cert", folder + "certs/cert.pem")},
       {"tls_key", item("key", folder + "keys/cert.key.pem")},
       {"tls_passwd", item("passphraseFile", folder + "pass/key_pwd.txt")},
       {"tls_crl", item("crl", "")}});
}

/// config.json's keys for one channel; `prefix` holds the section's pointer too.
struct MixedChannel {
  std::string_view name;
  std::string_view prefix;
  std::string_view caFolder;
  std::string_view caFiles;
};

constexpr std::array kMixedChannels{
    MixedChannel{"infer", "/ServerConfig/tls", "/ServerConfig/tlsCaPath", "CaFile"},
    MixedChannel{"management", "/ServerConfig/managementTls", "/ServerConfig/tlsCaPath", "CaFile"},
    MixedChannel{"metrics", "/ServerConfig/metricsTls", "/ServerConfig/tlsCaPath", "CaFile"},
    MixedChannel{"cluster", "/BackendConfig/interNodeTls", "/BackendConfig/interNodeTlsCaPath",
                 "CaFiles"},
};

void writeMixedChannel(Node& config, const Node& tls, const MixedChannel& channel,
                       Findings& findings) {
  const auto key = [&](std::string_view suffix) {
    return formatted("{}{}", channel.prefix, suffix);
  };
  const auto folderAndName = [&](const Node& file, const std::string& folderKey,
                                 const std::string& namesKey) {
    if (!file.isString()) {
      return;
    }
    const Node folder(
        parentPath(file.text()).empty() ? "./" : joinPath(parentPath(file.text()), ""),
        file.origin);
    if (config.at(folderKey).origin.fromUser() && !equal(config.at(folderKey), folder)) {
      refuse(file.origin, "a second folder of CA files", "config.json",
             "keep the infer, management and metrics CA files in one folder", findings);
    }
    config.setAt(folderKey, folder);
    config.setAt(namesKey, Node::array({Node(baseName(file.text()), file.origin)}));
  };
  config.setAt(key("Cert"), fileFor(tls, channel.name, "cert"));
  config.setAt(key("Pk"), fileFor(tls, channel.name, "key"));
  folderAndName(fileFor(tls, channel.name, "caCert"), std::string(channel.caFolder),
                key(channel.caFiles));
  folderAndName(fileFor(tls, channel.name, "crl"), key("CrlPath"), key("CrlFiles"));
  const Node& passphrase = fileFor(tls, channel.name, "passphraseFile");
  if (config.at(key("PkPwd")).present()) {
    config.setAt(key("PkPwd"), passphrase);
  } else {
    refuse(passphrase.origin, "passphraseFile", "MindIE 3.0's config.json",
           "use a key without a passphrase", findings);
  }
}

}  // namespace

Node splitTls(const Deployment& deployment) {
  const Node& tls = deployment.tls;
  const Node& channels = defaults(deployment, "tls channels");
  // true and false override every channel's own switch; null lets them apply.
  const bool someOff = someChannelOff(tls);
  Node config =
      Node::object({{"tls_enable", someOff ? Node(Node::Kind::Null)
                                           : Node(tls.boolean().value_or(true), tls.origin)}});
  for (const Node& channel : channels) {
    if (channel["onlyWhenNamed"].isTrue() && !someOff && !tls[channel.key()].present()) {
      continue;
    }
    const std::string prefix = Text(channel["key"]).valueOr(channel.key());
    const bool unnamed = channel["onlyWhenNamed"].isTrue() && !tls[channel.key()].present();
    config.set(prefix + "_tls_enable",
               {!isOff(tls, channel.key()) && !unnamed, tls[channel.key()].origin});
    config.set(prefix + "_tls_items", splitItems(tls, channel));
  }
  merge(config, defaults(deployment, "tls"));
  return config;
}

Node tlsInSpec(const Deployment& deployment, const Node& config) {
  if (config["tls_enable"].boolean() == false) {
    return false;
  }
  Node tls;
  // A patch cannot write null; a channel that is off does, and a patch can turn that one on again.
  const bool bySwitch = config["tls_enable"].isNull();
  for (const Node& channel : deployment.hardware ? defaults(deployment, "tls channels") : Node()) {
    const std::string prefix = Text(channel["key"]).valueOr(channel.key());
    if (bySwitch && config[prefix + "_tls_enable"].boolean() == false) {
      tls.set(channel.key(), false);
      continue;
    }
    const Node stock = splitItems({}, channel);
    for (const auto& [item, key] : {std::pair("ca_cert", "caCert"),
                                    {"tls_cert", "cert"},
                                    {"tls_key", "key"},
                                    {"tls_passwd", "passphraseFile"},
                                    {"tls_crl", "crl"}}) {
      const Node& file = config[prefix + "_tls_items"][item];
      if (file.isString() && !file.text().empty() && !equal(file, stock[item])) {
        tls.setAt(formatted("/{}/{}", channel.key(), key), file);
      }
    }
  }
  if (bySwitch && !someChannelOff(tls)) {
    tls.set("ccae", false);
  }
  return tls;
}

void writeMixedTls(Node& config, const Node& tls, Findings& findings) {
  for (const std::string_view channel : {"ccae", "etcd"}) {
    if (tls[channel].isObject()) {
      refuse(tls[channel].origin, formatted("tls.{}", channel), "mixed MindIE", "remove it",
             findings);
    }
  }
  for (const std::string_view channel : {"management", "metrics"}) {
    if (isOff(tls, channel) && !isOff(tls, "infer")) {
      refuse(tls[channel].origin, formatted("tls.{}: false", channel), "mixed MindIE",
             "one switch serves all HTTP ports: set tls.infer: false", findings);
    }
  }
  if (isOff(tls, "infer")) {
    config.setAt("/ServerConfig/httpsEnabled", {false, tls.origin});
  }
  if (isOff(tls, "cluster")) {
    config.setAt("/ServerConfig/interCommTLSEnabled", {false, tls.origin});
    config.setAt("/BackendConfig/interNodeTLSEnabled", {false, tls.origin});
  }
  for (const MixedChannel& channel : kMixedChannels) {
    writeMixedChannel(config, tls, channel, findings);
  }
}

}  // namespace moeconf::mindie
