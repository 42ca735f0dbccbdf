#include "runtimes/mindie/storage_rules.hpp"

namespace moeconf::mindie {
namespace {

constexpr unsigned kLoosestConfigMode = 0640;

void strictJson(const Origin& fileStart, Findings& findings) {
  if (fileStart.source->storage().utf16) {
    findings.add("strict-json", {fileStart}, "MindIE cannot read a file in UTF-16")
        .help(std::string(kEncodingHelp));
  }
}

void fileModeOfConfig(const File& file, const Origin& fileStart, const ReadContext& context) {
  const auto status = context.reader.status(file.path);
  if (!status || !hasLooseMode(*status)) {
    return;
  }

  context.findings
      .add("file-mode", {fileStart},
           formatted("the file has mode {:o}; MindIE refuses anything looser than {:o}",
                     *status->mode, kLoosestConfigMode))
      .help(formatted("chmod {:o} the copy that MindIE reads", kLoosestConfigMode));
}

}  // namespace

std::optional<Origin> startOf(const File& file) {
  const SourcePtr& source = file.tree.origin.source;
  if (!source) {
    return std::nullopt;
  }
  return Origin::in(source, 0, Standing::Derived);
}

bool hasLooseMode(const FileStatus& status) {
  return status.mode && (*status.mode & ~kLoosestConfigMode) != 0;
}

void checkStorage(const File& file, const ReadContext& context) {
  if (const std::optional<Origin> start = startOf(file)) {
    strictJson(*start, context.findings);
    fileModeOfConfig(file, *start, context);
  }
}

}  // namespace moeconf::mindie
