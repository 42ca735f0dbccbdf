#include "shell/storage.hpp"

namespace moeconf::shell {
namespace {

void reportStorage(const SourcePtr& file, std::string message, Findings& findings) {
  findings.add("shell-syntax", {Origin::in(file, 0)}, std::move(message))
      .help("save it as UTF-8 with LF line ends (dos2unix)");
}

}  // namespace

void checkScriptStorage(const SourcePtr& script, Findings& findings) {
  const Storage& storage = script->storage();
  // Before a comment or `#!`, a byte order mark only costs a message.
  const bool startsWithCommand =
      !script->text().starts_with('#') && !script->text().starts_with('\n');

  if (storage.utf16) {
    reportStorage(script, "bash cannot run a script in UTF-16", findings);
  } else if (storage.carriageReturns) {
    reportStorage(script, "the script has Windows line ends, which bash takes as part of each line",
                  findings);
  } else if (storage.byteOrderMark && startsWithCommand) {
    findings
        .add("pasted-character", {Origin::in(script, 0)},
             "the script starts with a byte order mark (U+FEFF), so bash does not run its first "
             "line")
        .help("save it as UTF-8 without a byte order mark");
  }
}

void checkEnvFileStorage(const SourcePtr& file, const Source& script, Findings& findings) {
  const Storage& storage = file->storage();
  const bool stripsCarriageReturns = contains(script.text(), R"(\r)");
  const bool stripsMark = contains(script.text(), R"(\xEF\xBB\xBF)");

  if (storage.utf16) {
    reportStorage(file, "the file is in UTF-16, which bash cannot read", findings);
  } else if (storage.byteOrderMark && !stripsMark) {
    reportStorage(file,
                  "the file starts with a byte order mark (U+FEFF), which bash takes as part of "
                  "the first line",
                  findings);
  } else if (storage.carriageReturns && !stripsCarriageReturns) {
    reportStorage(
        file, "the file has Windows line ends, so each variable gets a carriage return at its end",
        findings);
  }
}

}  // namespace moeconf::shell
