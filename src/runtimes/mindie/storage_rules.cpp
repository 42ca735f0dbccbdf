#include "runtimes/mindie/mindie.hpp"

namespace moeconf::mindie {

void checkStorage(const File& file, ReadBy readBy, const ReadContext& context) {
  constexpr unsigned kLoosestMode = 0640;
  const SourcePtr& source = file.tree.origin.source;
  if (!source) {
    return;
  }
  const Origin start = Origin::in(source, 0, Standing::Derived);
  const bool forPython = readBy == ReadBy::Python;
  if (source->storage().utf16 || (source->storage().byteOrderMark && forPython)) {
    context.findings
        .add("strict-json", {start},
             source->storage().utf16
                 ? "MindIE cannot read a file in UTF-16"
                 : "the deploy script cannot read a file that starts with a byte order mark")
        .help("save it as UTF-8 without a byte order mark");
  }
  const auto status = context.reader.status(file.path);
  if (status && (status->mode.value_or(0) & ~kLoosestMode) != 0) {
    context.findings
        .add("file-mode", {start},
             formatted("the file has mode {:o}; MindIE refuses anything looser than 640",
                       *status->mode))
        .help("chmod 640 the copy that MindIE reads");
  } else if (status && status->isLink && forPython) {
    context.findings.add("file-mode", {start},
                         "the file is a symbolic link, which the deploy script refuses");
  }
}

}  // namespace moeconf::mindie
