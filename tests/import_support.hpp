// `import`, `render` and `diff` on files in memory.
#pragma once

#include "check_support.hpp"
#include "document/print.hpp"
#include "pipeline/diff.hpp"
#include "pipeline/import.hpp"

namespace moeconf::test::importing {

/// From `key=value` words, as `--set` takes them.
inline std::vector<Setting> settingsFrom(std::string_view assignments) {
  std::vector<Setting> settings;
  for (const std::string_view word : split(assignments, " ")) {
    settings.push_back(parseSetting(std::string(word)));
  }
  return settings;
}

inline constexpr std::string_view kQwenOnA2 =
    "hardware=A2 model.id=qwen3-30b-a3b model.quantization=bf16";

/// The names count down, so that neither they nor the addresses give the order. At most 40.
inline std::string hostsWithDevices(Int count) {
  std::string text = "nic: eth0\nhosts:\n";
  for (Int host = 0; host < count; ++host) {
    Strings devices;
    for (Int device = 1; device <= 8; ++device) {
      devices.push_back(formatted("10.1.{}.{}", host, device));
    }
    text += formatted("  - {{name: n{}, address: 192.0.2.{}, deviceIps: [{}]}}\n", count - host,
                      (host * 41) % count + 1, join(devices, ", "));
  }
  return text;
}

inline const std::string kQwenSpec =
    "name: t\nhardware: A2\nmaxSeqLen: 16k\n"
    "model: {id: qwen3-30b-a3b, quantization: bf16, path: /w/q}\n";

struct Imported {
  Node spec;
  std::vector<Diagnostic> diagnostics;

  std::string yaml() const { return toYaml(spec); }
  std::string story() const { return describe(diagnostics) + yaml(); }

  /// The findings of one rule, as `file:line: message`.
  Strings findings(std::string_view rule) const {
    Strings found;
    for (const Diagnostic& each : diagnostics) {
      if (each.rule == rule) {
        found.push_back(formatted("{}:{}: {}", each.file, each.line, each.message));
      }
    }
    return found;
  }
  Strings losses() const { return findings("not-carried"); }
};

struct ImportFlags {
  std::string_view facts = kQwenOnA2;
  /// Those that go only into the spec, such as `hosts`.
  std::string_view forSpec;
  SecretHandling secrets = SecretHandling::Copy;
};

inline Imported importTexts(const Texts& texts, const ImportFlags& flags = {}) {
  const MemoryFiles files(texts);
  const Presets presets;
  Findings findings;

  const ImportRequest request{
      .input = {.paths = {"."}, .settings = settingsFrom(flags.facts)},
      .flags = settingsTree(settingsFrom(formatted("{} {}", flags.facts, flags.forSpec)), findings),
      .secrets = flags.secrets};
  Node spec;
  if (std::optional<Subject> subject = loadSubject(request.input, {files, presets}, findings)) {
    spec = importSpec(std::move(*subject), request, {files, presets}, findings);
  }
  return {std::move(spec), findings.diagnostics()};
}

inline Texts renderTexts(const std::string& spec, std::string_view settings = {}) {
  const MemoryFiles none;
  const Presets presets;
  Findings findings;
  const SpecInput input{
      std::make_shared<Source>("spec.yaml", spec, Storage{}), {}, settingsFrom(settings)};
  const std::optional<Compiled> compiled =
      compile(input, Purpose::Deploy, {none, presets}, findings);
  EXPECT_EQ(findings.fatalCount(), 0U) << describe(findings.diagnostics()) << spec;

  Texts texts;
  if (compiled) {
    for (const File& file : compiled->files) {
      if (!file.isEmbedded) {
        texts[file.path] = textOf(file);
      }
    }
  }
  return texts;
}

inline Deployment deploymentIn(const Texts& texts, std::string_view facts) {
  const MemoryFiles files(texts);
  const Presets presets;
  Findings findings;
  std::optional<Subject> subject =
      loadSubject({.paths = {"."}, .settings = settingsFrom(facts)}, {files, presets}, findings);
  EXPECT_TRUE(subject) << describe(findings.diagnostics());
  return std::move(subject.value().deployment);
}

/// The paths in which `diff` finds the files and the spec to differ.
inline Strings changedPaths(const Texts& texts, const Imported& imported,
                            std::string_view facts = kQwenOnA2) {
  const Difference difference =
      diff(deploymentIn(texts, facts), deploymentIn({{"spec.yaml", imported.yaml()}}, ""));

  Strings paths;
  for (const Change& change : difference.changes) {
    paths.push_back(change.path);
  }
  return paths;
}

/// Imports the files, and expects that nothing is lost.
inline Imported expectLossless(const Texts& texts, const ImportFlags& flags = {}) {
  Imported imported = importTexts(texts, flags);
  EXPECT_TRUE(imported.spec.present()) << imported.story();
  EXPECT_EQ(imported.losses(), Strings{}) << imported.story();
  if (imported.spec.present()) {
    EXPECT_EQ(changedPaths(texts, imported, flags.facts), Strings{}) << imported.story();
  }
  return imported;
}

}  // namespace moeconf::test::importing
