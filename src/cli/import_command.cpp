#include "cli/console.hpp"
#include "cli/session.hpp"
#include "pipeline/import.hpp"
#include "pipeline/report.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kImportFormat = formatFlag("yaml|json");
constexpr Flag kSecretsFromEnvFlag{
    .name = "--secrets-from-env",
    .help = "Take tokens, keys and passwords from the environment at launch"};
constexpr Flag kStrictImportFlag{
    .name = "--strict", .help = "Fail on warnings too, such as one about what is not carried"};
constexpr std::array kImportFlags{kImportFormat, kStrictImportFlag, kVariableFlag,
                                  kSecretsFromEnvFlag};

/// Such a setting goes into the spec, and says nothing about the files that are read.
bool isForSpecOnly(const Setting& setting) {
  return oneOf(setting.path, {"name", "image", "hosts", "launcher", "maxSeqLen", "model.path"});
}

Exit runImport(Session& session) {
  Request request = requestOf(session.arguments);
  if (request.paths.empty()) {
    throw Failure("import needs an engine's files, or their folder");
  }

  Findings& findings = session.findings;
  const Node flags = settingsTree(request.settings, findings);
  if (findings.failed()) {
    return session.report();
  }

  std::erase_if(request.settings, isForSpecOnly);
  auto subject = loadSubject(request, session.workspace(), findings);
  if (!subject) {
    return session.report();
  }
  if (subject->files.empty()) {
    throw Failure("that is a spec already");
  }

  ImportRequest wanted{.input = std::move(request), .flags = flags};
  if (session.arguments.has(kSecretsFromEnvFlag)) {
    wanted.secrets = SecretHandling::TakeFromEnv;
  }

  // Files with mistakes still give a spec, because a spec is the better place to correct them.
  const Node spec = importSpec(std::move(*subject), wanted, session.workspace(), findings);
  const Exit status = session.report();
  if (spec.present()) {
    printTree(spec, session.arguments.format(kImportFormat));
  }

  const bool failsOnWarnings = session.arguments.has(kStrictImportFlag) &&
                               summarise(session.findings.diagnostics()).warnings > 0;
  return status == Exit::Fine && failsOnWarnings ? Exit::InputErrors : status;
}

}  // namespace

constexpr Command kImportCommand{
    .name = "import",
    .summary = "Turn an engine's files into a short spec",
    .operands = {.usage = "FILE|DIR...", .most = Operands::kUnlimited},
    .example = "moeconf import deployed/ --model deepseek-r1 --quantization w8a8 > prod.yaml",
    .ownFlags = kImportFlags,
    .takesSpecFlags = true,
    .run = runImport,
};

}  // namespace moeconf::cli
