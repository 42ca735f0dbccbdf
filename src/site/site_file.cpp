#include "site/site_file.hpp"

#include "document/pasted.hpp"
#include "site/hccn_conf.hpp"
#include "site/hosts.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

void checkLoneInventory(const std::string& path, std::string head, std::istream& rest,
                        const Reader& reader, Findings& findings) {
  const Node entries = readOpenInventory(path, std::move(head), rest, reader, findings);
  makeHosts(entries, /*nic=*/{}, /*hccnConf=*/{}, reader, findings);
  findings.skipped("whether the hosts suit a deployment",
                   "give the spec too: moeconf check SPEC --hosts INVENTORY");
}

void checkLoneHccnConf(const std::string& path, std::string bytes, const Reader& reader,
                       Findings& findings) {
  const SourcePtr source = decode(path, std::move(bytes), findings);
  if (!source) {
    return;
  }

  checkHccnConf(source, reader, findings);
  findings.skipped("whether the devices suit a deployment",
                   "name the file under hccnConf in a spec, and check the spec");
}

}  // namespace

std::optional<SiteFileKind> siteFileKind(std::string_view head) {
  if (showsClusterNodes(head)) {
    return SiteFileKind::Inventory;
  }

  Findings ignored;
  const SourcePtr source = decode("", std::string(head), ignored);
  if (!source) {
    return std::nullopt;
  }

  if (looksLikeHccnConf(asTyped(source->text().substr(0, kMaxHeaderOffset)))) {
    return SiteFileKind::HccnConf;
  }
  if (showsHosts(source)) {
    return SiteFileKind::Inventory;
  }
  return std::nullopt;
}

void checkSiteFile(SiteFileKind kind, const std::string& path, std::string head, std::istream& rest,
                   const Reader& reader, Findings& findings) {
  switch (kind) {
    case SiteFileKind::Inventory:
      checkLoneInventory(path, std::move(head), rest, reader, findings);
      break;
    case SiteFileKind::HccnConf:
      checkLoneHccnConf(path, std::move(head), reader, findings);
      break;
  }
}

}  // namespace moeconf
