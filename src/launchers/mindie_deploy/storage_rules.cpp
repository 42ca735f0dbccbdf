// The deploy script reads its files with Python, and is stricter about them than the server.
#include "runtimes/mindie/storage_rules.hpp"

#include "launchers/mindie_deploy/rules.hpp"

namespace moeconf::mindie_deploy {
namespace {

void strictJson(const Origin& fileStart, Findings& findings) {
  const Storage& storage = fileStart.source->storage();
  // The runtime reports UTF-16, with or without the mark.
  if (!storage.byteOrderMark || storage.utf16) {
    return;
  }

  findings
      .add("strict-json", {fileStart},
           "the deploy script cannot read a file that starts with a byte order mark")
      .help(std::string(mindie::kEncodingHelp));
}

}  // namespace

void checkStorage(const File& file, const ReadContext& context) {
  const std::optional<Origin> start = mindie::startOf(file);
  if (!start) {
    return;
  }

  strictJson(*start, context.findings);
  mindie::checkStorage(file, context);
}

}  // namespace moeconf::mindie_deploy
