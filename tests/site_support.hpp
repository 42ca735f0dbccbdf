#pragma once

#include "site/hosts.hpp"
#include "support.hpp"

namespace moeconf::test {

/// The hosts of one inventory, which is saved as `site/hosts`.
struct Site {
  MemoryFiles disk;
  Findings findings;
  Node entries;
  std::vector<Host> hosts;

  explicit Site(const std::string& inventory, std::map<std::string, std::string> otherFiles = {},
                std::optional<std::string> hccnConf = std::nullopt)
      : disk(std::move(otherFiles)) {
    const Origin flag = Origin::named("--hosts", Standing::Flag);
    disk.files["site/hosts"] = inventory;
    entries = readInventory({"site/hosts", flag}, disk, findings);

    const Text hccnConfPattern = hccnConf ? Text(std::move(hccnConf), flag) : Text();
    hosts = makeHosts(entries, /*nic=*/{}, hccnConfPattern, disk, findings);
  }

  std::string report() const { return describe(findings.diagnostics()); }

  /// Returns `name address device...` for each host, or the findings if there is an error.
  std::string summary() const {
    if (findings.failed()) {
      return report();
    }

    Strings lines;
    for (const Host& host : hosts) {
      Strings words{host.name, *host.address};
      for (const Text& address : host.deviceIps) {
        words.push_back(*address);
      }
      lines.push_back(join(words, " "));
    }
    return join(lines, "; ");
  }
};

}  // namespace moeconf::test
