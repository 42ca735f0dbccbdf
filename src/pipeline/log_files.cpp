#include "pipeline/log_files.hpp"

#include "document/file_kinds.hpp"
#include "document/path.hpp"
#include "pipeline/input_paths.hpp"

namespace moeconf {
namespace {

void reportUnreadLog(const std::string& name, std::string_view reason, Findings& findings) {
  findings.add("unreadable-file", {Origin::named(name, Standing::Written)},
               formatted("cannot read {}: {}", name, reason));
}

void scanLog(const InputPath& input, logs::LogScanner& scanner, const Reader& reader,
             LogAccount& account, Findings& findings) {
  const bool isNamed = input.provenance == Provenance::Named;
  const std::string name = input.path == "-" ? "<stdin>" : input.path;
  const auto giveUp = [&](const std::string& reason) {
    if (isNamed) {
      reportUnreadLog(name, reason, findings);
    } else {
      account.passedOver.push_back({name, PassReason::Unreadable, reason});
    }
  };

  const OpenedFile opened = reader.open(input.path);
  if (!opened.stream) {
    giveUp(opened.failure);
    return;
  }

  logs::LogLines lines(*opened.stream, reader);
  if (const auto kind = binaryKindOf(name, lines.start())) {
    giveUp(notTextMessage(*kind));
    return;
  }

  // A script or a manual may quote the lines of a failure.
  if (!isNamed && !logs::hasLogName(name) && !logs::looksLikeLog(lines.start())) {
    account.passedOver.push_back({name, PassReason::NotALog});
    return;
  }

  scanner.scan(name, lines);
  account.read.push_back(name);
  account.lines += lines.lineNumber();
  if (opened.stream->bad()) {
    reportUnreadLog(name, formatted("it fails after line {}", lines.lineNumber()), findings);
  }
}

}  // namespace

LogAccount scanLogs(const Strings& paths, logs::LogScanner& scanner, const Reader& reader,
                    Findings& findings) {
  FoundPaths found = findPaths(paths, reader, WantedNames::Any);

  LogAccount account{.passedOver = std::move(found.passedOver)};
  std::set<std::string> seen;
  for (const InputPath& input : found.files) {
    if (seen.insert(normalPath(input.path)).second) {
      scanLog(input, scanner, reader, account, findings);
    }
  }

  notePassedOver(account.passedOver, findings);
  return account;
}

}  // namespace moeconf
