#include "runtimes/mindie/storage_rules.hpp"

namespace moeconf::mindie {
namespace {

void strictJson(const Origin& fileStart, Findings& findings) {
  if (fileStart.source->storage().utf16) {
    findings.add("strict-json", {fileStart}, "MindIE cannot read a file in UTF-16")
        .help(std::string(kEncodingHelp));
  }
}

void fileMode(const FileStatus& status, const Origin& fileStart, Findings& findings) {
  if (hasLooseMode(status)) {
    findings
        .add("file-mode", {fileStart},
             formatted("the file has mode {:o}; MindIE refuses anything looser than {:o}",
                       *status.mode, kLoosestConfigMode))
        .help(formatted("chmod {:o} the copy that MindIE reads", kLoosestConfigMode));
  } else if (status.isLink) {
    findings.add("file-mode", {fileStart}, "the file is a symbolic link, which MindIE refuses")
        .help("give MindIE a copy, or the path of the file itself");
  }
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
  const std::optional<Origin> start = startOf(file);
  if (!start) {
    return;
  }

  strictJson(*start, context.findings);
  if (const std::optional<FileStatus> status = context.reader.status(file.path)) {
    fileMode(*status, *start, context.findings);
  }
}

}  // namespace moeconf::mindie
