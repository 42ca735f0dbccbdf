#include "cli/out_root.hpp"

#include "cli/disk.hpp"
#include "cli/exit.hpp"
#include "document/path.hpp"
#include "pipeline/manifest.hpp"
#include "pipeline/spec_parents.hpp"

namespace moeconf::cli {
namespace {

bool onlyLacksValues(const std::vector<Diagnostic>& findings) {
  const auto isOtherError = [&](const Diagnostic& each) {
    return each.severity == Severity::Error && !each.waived && !onlyMeansIncomplete(each);
  };
  return std::ranges::any_of(findings, onlyMeansIncomplete) &&
         std::ranges::none_of(findings, isOtherError);
}

bool specExtends(const std::string& spec, const std::string& parent, const Reader& reader) {
  // Standard input and pipes can be read only once.
  if (spec == "-" || !reader.status(spec)) {
    return false;
  }

  Findings ignored;
  const SourcePtr source = readSource(reader, spec, {}, ignored);
  return source && holds(parentsOf(source), normalPath(parent));
}

}  // namespace

void OutRoot::claim(const Text& name, Findings& findings) {
  if (!name) {
    findings.add("missing-value", {}, "--out-root needs the spec's name");
    return;
  }

  if (contains(*name, "/") || name->starts_with('.')) {
    findings.add("invalid-value", {name},
                 formatted("{} cannot name a folder under --out-root", inQuotes(*name)));
    return;
  }

  const bool isNew = claimed_.insert(*name).second;
  if (!isNew) {
    findings.add(
        "duplicate-key", {name},
        formatted("another spec is also named {}, and would get the same folder", inQuotes(*name)));
  }
}

std::string OutRoot::folderOf(const std::string& name) const {
  std::string folder = joinPath(path_, name);
  if (isSymbolicLink(folder)) {
    throw Failure(formatted(
        "{} is a link, and --out-root never writes through one; remove it, or name it with -o",
        folder));
  }
  return folder;
}

Strings OutRoot::staleFolders() const {
  Strings lines;
  for (const std::string& name : DiskReader().list(path_)) {
    const std::string folder = joinPath(path_, name);
    const bool wasRendered =
        isRealFolder(folder) && isRealFile(joinPath(folder, Manifest::kFileName));
    if (wasRendered && !claimed_.contains(name)) {
      lines.push_back(folder + " is stale: none of these specs has that name");
    }
  }
  return lines;
}

bool isBaseSpec(const std::string& path, const std::vector<Diagnostic>& itsFindings,
                const Strings& allSpecs, const Reader& reader) {
  const auto extendsIt = [&](const std::string& spec) { return specExtends(spec, path, reader); };
  return onlyLacksValues(itsFindings) && std::ranges::any_of(allSpecs, extendsIt);
}

}  // namespace moeconf::cli
