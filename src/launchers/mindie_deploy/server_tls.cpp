#include "launchers/mindie_deploy/server_tls.hpp"

#include "document/path.hpp"
#include "launchers/mindie_deploy/layout.hpp"
#include "launchers/mindie_deploy/tls.hpp"
#include "runtimes/mindie/preparations.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/tls_rules.hpp"

namespace moeconf::mindie_deploy {
namespace {

constexpr std::string_view kCaKey = "ca_cert";
constexpr std::string_view kRevocationsKey = "tls_crl";

bool isSwitchedOn(const Node& tls, std::string_view switchKey) {
  const Node& mainSwitch = tls[kTlsSwitchKey];
  return mainSwitch.isNull() ? tls[switchKey].isTrue() : mainSwitch.isTrue();
}

bool servesHttps(const Node& tls) {
  return isSwitchedOn(tls, "infer_tls_enable");
}

const Node& itemsOf(const Node& tls, std::string_view channel) {
  return tls[formatted("{}_tls_items", channel)];
}

/// Where the servers look for the CA file of one of `kOtherHttpChannels`. Nothing if that is where
/// the file is said to be.
std::optional<std::string> placeOfCopy(const Node& tls, std::string_view channel) {
  const Node& first = itemsOf(tls, "infer")[kCaKey];
  const Node& own = itemsOf(tls, channel)[kCaKey];
  if (!first.isString() || !own.isString() || inOneFolder(first.text(), own.text())) {
    return std::nullopt;
  }
  return normalPath(joinPath(parentPath(first.text()), baseName(own.text())));
}

// Rules.

void checkItems(const Node& items, mindie::TlsPaths& paths) {
  paths.checkFile(items["tls_cert"]);
  paths.checkFile(items["tls_key"]);
  if (const Node& authority = items[kCaKey]; authority.isString()) {
    paths.checkFolder(parentPath(authority.text()), authority);
  }

  const Node& revocations = items[kRevocationsKey];
  if (const std::string folder = parentPath(revocations.text()); !folder.empty()) {
    paths.checkFolder(folder, revocations);
  }
}

/// The vendor's own folders are in the next steps, and would be a finding on every deployment.
void tlsFilesOfSecondFolder(const Node& tls, std::string_view channel, Findings& findings) {
  const Node& first = itemsOf(tls, "infer")[kCaKey];
  const Node& own = itemsOf(tls, channel)[kCaKey];
  const auto isVendors = [](const Node& file, std::string_view name) {
    return !file.origin.fromUser() || isUnder(file.text(), formatted("security/{}/security", name));
  };
  if (isVendors(first, "infer") && isVendors(own, channel)) {
    return;
  }

  if (const std::optional<std::string> copy = placeOfCopy(tls, channel)) {
    findings
        .add("tls-files", {own, first},
             formatted("the {} CA is in a second folder of CA files, but the servers look for it "
                       "at {}",
                       channel, inQuotes(*copy)))
        .warningIf(true)
        .help("keep the infer, management and metrics CA files in one folder, or copy it there");
  }
}

bool hasServerOnSeveralNodes(const Deployment& deployment) {
  return std::ranges::any_of(deployment.roles, [&](const Role& role) {
    return mindie::configOf(deployment, role).at(mindie::kSeveralNodes).isTrue();
  });
}

// The next steps.

std::string pathsIn(const Node& items, const Deployment& deployment) {
  Strings paths;
  for (const Node& item : items) {
    // Since 3.0, a private key has no passphrase.
    const bool isUnused = item.key() == "tls_passwd" && !deployment.hasOlderFormat();
    if (!item.text().empty() && !isUnused) {
      paths.push_back(normalPath(item.text()));
    }
  }
  return join(paths, " ");
}

/// One line for each CA file that the servers look for in another place.
Strings copiesOfCaFiles(const Node& tls) {
  const std::string inferCa = normalPath(itemsOf(tls, "infer")[kCaKey].text());

  Strings lines;
  for (const std::string_view channel : kOtherHttpChannels) {
    if (const std::optional<std::string> copy = placeOfCopy(tls, channel)) {
      const std::string_view how = *copy == inferCa ? "added to" : "copied to";
      lines.push_back(formatted("for the servers, the {} CA {}: {}", channel, how, *copy));
    }
  }
  return lines;
}

}  // namespace

void checkServerTls(const Deployment& deployment, Findings& findings) {
  const Node& tls = deployment.settings[kDeploySection][kTlsKey];
  const bool isOlder =
      deployment.version() ? deployment.hasOlderFormat() : tls["kmc_ksf_master"].present();
  mindie::TlsPaths paths(isOlder, findings);

  if (servesHttps(tls)) {
    checkItems(itemsOf(tls, "infer"), paths);
    for (const std::string_view channel : kOtherHttpChannels) {
      checkItems(itemsOf(tls, channel), paths);
      tlsFilesOfSecondFolder(tls, channel, findings);
    }
  }

  if (isSwitchedOn(tls, "management_tls_enable") && hasServerOnSeveralNodes(deployment)) {
    const Node& items = itemsOf(tls, "management");
    checkItems(items, paths);
    paths.checkNodeRevocations(parentPath(items[kRevocationsKey].text()), items[kRevocationsKey]);
  }
}

std::vector<NextStep> certificateSteps(const Deployment& deployment) {
  const Node tls = tlsConfigOf(deployment);

  Strings groups;
  for (const TlsChannel& channel : channelsOf(deployment)) {
    const bool servesHttp = servesHttps(tls) && holds(kOtherHttpChannels, channel.name);
    const bool isUsed = servesHttp || isSwitchedOn(tls, channel.switchKey);
    if (isUsed && tls[channel.filesKey].present()) {
      groups.push_back(
          formatted("{}: {}", channel.name, pathsIn(tls[channel.filesKey], deployment)));
    }
  }
  if (groups.empty()) {
    return {};
  }

  if (servesHttps(tls)) {
    std::ranges::move(copiesOfCaFiles(tls), std::back_inserter(groups));
  }
  if (deployment.hasOlderFormat()) {
    groups.push_back(formatted("key store: {} {}", normalPath(tls["kmc_ksf_master"].text()),
                               normalPath(tls["kmc_ksf_standby"].text())));
  }

  constexpr std::string_view kWhere =
      "MINDIE_LLM_HOME_PATH in the server pods and MIES_INSTALL_PATH in the others";
  std::vector<NextStep> steps;
  for (std::string& text : mindie::certificateSteps(kWhere, groups)) {
    steps.push_back({.text = std::move(text), .when = NextStep::When::FirstDeployment});
  }
  return steps;
}

}  // namespace moeconf::mindie_deploy
