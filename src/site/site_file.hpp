#pragma once

#include "document/reader.hpp"

// The files that describe hosts, when they are checked without a spec.
namespace moeconf {

enum class SiteFileKind { Inventory, HccnConf };

/// Recognises a file by `head`, which is its content up to the limit of a file. It is cautious
/// enough for every file of a folder: an inventory must show a host's address or Ansible's groups.
/// A rank table gives nothing, because it is an engine's file too.
std::optional<SiteFileKind> siteFileKind(std::string_view head);

/// Checks all that needs no deployment. `rest` continues where `head` ends.
void checkSiteFile(SiteFileKind kind, const std::string& path, std::string head, std::istream& rest,
                   const Reader& reader, Findings& findings);

}  // namespace moeconf
