#include "pipeline/inputs.hpp"

#include <sstream>

#include "forms/signs.hpp"
#include "logs/line_form.hpp"
#include "pipeline/container_files.hpp"
#include "pipeline/engine_input.hpp"
#include "pipeline/file_signs.hpp"
#include "pipeline/outline.hpp"
#include "pipeline/spec_parents.hpp"
#include "spec/load.hpp"

namespace moeconf {
namespace {

/// Looks for a top-level YAML key or any JSON key, without parsing the text.
bool mentionsKey(std::string_view text, std::string_view key) {
  return text.starts_with(formatted("{}:", key)) || contains(text, formatted("\n{}:", key)) ||
         contains(text, formatted("\"{}\"", key));
}

/// Returns whether the file is one.
bool reportModelConfig(const SourcePtr& source, Findings& findings) {
  if (!mentionsKey(source->text(), "model_type")) {
    return false;
  }

  findings
      .add("unknown-file", {Origin::in(source, 0)},
           "this is a model's config.json, not a deployment")
      .help("name it with --model-config");
  return true;
}

/// Returns whether the file is one. A terminal's paste has a launch to check, besides its output.
bool reportLog(const std::string& path, std::string_view bytes, Findings& findings) {
  const std::string name = lower(path);
  const auto hasEnding = [&](std::string_view ending) { return name.ends_with(ending); };
  const bool mayBeLog =
      std::ranges::none_of(Words{".yaml", ".yml", ".json", ".sh", ".md", ".csv"}, hasEnding) &&
      !bytes.starts_with("#!");
  if (!mayBeLog || !(hasEnding(".log") || logs::looksLikeLog(bytes))) {
    return false;
  }
  if (forms::formOf(path, bytes.substr(0, kMebibyte)) == forms::Form::Terminal) {
    return false;
  }

  findings
      .add("unknown-file", {Origin::named(path == "-" ? "<stdin>" : path, Standing::Written)},
           "this is a log, not a deployment")
      .help("moeconf triage finds in a log why a launch failed");
  return true;
}

/// For a broken config, or a script or an env file, that the user named and no engine uses.
void reportUnusedFile(const File& file, const SourcePtr& source, Findings flaws,
                      Findings& findings) {
  const bool flawsExplainIt = flaws.failed() || !file.tree.present();
  findings.adopt(std::move(flaws));
  if (!flawsExplainIt) {
    reportUnrecognisedFile(source, findings);
  }
}

void reportEngineFileAsSpec(const std::string& path, Findings& findings) {
  findings
      .add("unknown-file", {Origin::named(path, Standing::Written)},
           "this is an engine's file, not a spec")
      .help("moeconf import turns it into one");
}

/// Whatever its own keys are, a file that extends a spec is one.
bool extendsSpec(const SourcePtr& source, const Reader& reader) {
  return std::ranges::any_of(parentsOf(source), [&](const std::string& path) {
    // A pipe has no status, and would block.
    Findings ignored;
    const SourcePtr parent = reader.status(path) ? readSource(reader, path, {}, ignored) : nullptr;
    return parent && specLikeness(outlineOf(parent)) >= SpecLikeness::Part;
  });
}

/// Finds the kind of one file. A folder may hold unrelated files, so a file's flaws are held back
/// until it is known to be meant for moeconf.
class Identifier {
 public:
  Identifier(const InputPath& input, const ShellVariables& variables, const Reader& reader,
             Findings& findings)
      : input_(input), variables_(variables), reader_(reader), findings_(findings) {}

  Input identify() && {
    if (auto failure = readBytes()) {
      return std::move(*failure);
    }

    // Of the many files with this ending, only an hccn.conf is ours.
    if (isFound() && hasEnding(".conf")) {
      return asSiteFile().value_or(passedOver(PassReason::Foreign));
    }

    if (isNamed() && reportLog(input_.path, bytes_, findings_)) {
      return BrokenFile{};
    }

    source_ = decode(input_.path, bytes_, flaws_);
    if (!source_) {
      return identifyUndecodable();
    }
    if (trim(source_->text()).empty()) {
      return identifyEmpty();
    }

    if (std::optional<Files> files = readContainerFile(source_, variables_, findings_)) {
      return files->front().tree.present() ? Input(ContainerFile{std::move(*files)}) : BrokenFile{};
    }

    if (const std::optional<forms::Form> form = forms::formOf(*source_)) {
      return identifyForm(*form);
    }

    std::optional<File> file = readAsEngineFile(source_, flaws_);
    if (file && anyEngineRecognises(*file)) {
      return identifyRecognised(std::move(*file));
    }
    return identifyDocument(file);
  }

 private:
  bool isNamed() const { return input_.provenance == Provenance::Named; }
  bool isFound() const { return input_.provenance == Provenance::Found; }
  bool hasEnding(std::string_view ending) const { return lower(input_.path).ends_with(ending); }
  PassedOver passedOver(PassReason reason) const { return {input_.path, reason}; }

  BrokenFile reportFlaws() {
    findings_.adopt(std::move(flaws_));
    return {};
  }

  /// Returns what the file counts as if it cannot be read.
  std::optional<Input> readBytes() {
    OpenedFile opened = reader_.open(input_.path);
    if (opened.stream) {
      stream_ = std::move(opened.stream);
      readUpTo(*stream_, kMaxFileBytes, bytes_);
      if (!stream_->bad()) {
        return std::nullopt;
      }
      opened.failure = "it fails before its end";
    }

    if (!isNamed()) {
      return PassedOver{input_.path, PassReason::Unreadable, opened.failure};
    }
    findings_.add("unreadable-file", {Origin::named(input_.path, Standing::Written)},
                  formatted("cannot read {}: {}", input_.path, opened.failure));
    return MissingFile{};
  }

  std::optional<Input> asSiteFile() {
    // Trying each form takes long on a model's tokenizer, and would change only a note's wording.
    if (!isNamed() && bytes_.size() > kMebibyte) {
      return std::nullopt;
    }

    const std::optional<SiteFileKind> kind = siteFileKind(bytes_);
    if (!kind) {
      return std::nullopt;
    }

    // An inventory that no spec names may be meant for other machines.
    if (!isNamed() && kind == SiteFileKind::Inventory) {
      return passedOver(PassReason::UnusedInventory);
    }
    return siteFile(*kind);
  }

  SiteFile siteFile(SiteFileKind kind) {
    // A folder may hold more files than a process may keep open.
    if (bytes_.size() <= kMaxFileBytes) {
      stream_ = std::make_unique<std::istringstream>();
    }
    return {kind, input_.path, std::move(bytes_), std::move(stream_)};
  }

  Input identifyUndecodable() {
    if (auto site = asSiteFile()) {
      return std::move(*site);
    }
    if (!isFound() || startsLikeOurs(legibleStartOf(bytes_))) {
      return reportFlaws();
    }
    return passedOver(bytes_.size() > kMaxFileBytes ? PassReason::TooLarge : PassReason::NotText);
  }

  bool startsLikeOurs(std::string_view text) const {
    if (hasEnding(".sh")) {
      return mentionsLaunchCommand(text);
    }

    // A crash can leave a file that holds only zero bytes.
    const bool wasWiped = text.empty() && hasEngineFileName(input_.path);
    const Node keys = looseKeysOf(text);
    return wasWiped || isMeantAsEngineJson(text) || specLikeness(keys) >= SpecLikeness::Part ||
           looksLikeServerFlags(input_.path, keys);
  }

  bool isMeantAsEngineJson(std::string_view text) const {
    const bool isRendered = input_.provenance == Provenance::Rendered;
    return hasEnding(".json") &&
           (isRendered || hasEnginesOwnName(input_.path) || mentionsEngineSection(text));
  }

  Input identifyEmpty() {
    // The manifest's finding says more.
    if (input_.provenance == Provenance::Rendered) {
      return passedOver(PassReason::Empty);
    }

    if (hasEngineFileName(input_.path)) {
      reportEmptyEngineFile(source_, findings_);
      return BrokenFile{};
    }
    if (!isNamed()) {
      return passedOver(PassReason::Empty);
    }
    if (hasEnding(".sh")) {
      reportUnrecognisedFile(source_, findings_);
      return BrokenFile{};
    }
    return SpecFile{source_};
  }

  Input identifyRecognised(File file) {
    const bool isDoubtful = isFound() && isFlagFile(file) &&
                            !looksLikeServerFlags(input_.path, file.tree) &&
                            !isMeantAsEngineJson(source_->text());
    if (isDoubtful) {
      return DoubtfulFlagFile{std::move(file)};
    }

    findings_.adopt(std::move(flaws_));
    return file;
  }

  Input identifyForm(forms::Form form) {
    forms::Launches launches = forms::readLaunches(source_, form, {variables_, reader_}, flaws_);
    if (launches.files.empty()) {
      return isNamed() ? identifyNamedIdle(form, launches) : identifyFoundIdle(form, launches);
    }

    findings_.adopt(std::move(flaws_));
    if (launches.standAlone) {
      return SeparateLaunches{std::move(launches.files)};
    }
    return std::move(launches.files.front());
  }

  bool reportsMisspeltCommand(forms::Form form) {
    return form == forms::Form::Script && !flaws_.failed() &&
           reportMisspeltCommand(source_, variables_, reader_, findings_);
  }

  Input identifyNamedIdle(forms::Form form, const forms::Launches& launches) {
    if (reportsMisspeltCommand(form)) {
      return BrokenFile{};
    }
    if (flaws_.failed()) {
      return reportFlaws();
    }

    // A script that shows no trace of any launch was probably named by mistake.
    const bool mayLaunch = launches.onGpus || !launches.missingScripts.empty() ||
                           forms::mentionsLaunch(source_->text()) || forms::otherEngineIn(source_);
    if (form == forms::Form::Script && !mayLaunch) {
      reportUnrecognisedFile(source_, findings_);
    } else {
      reportNoLaunch(source_, launches, findings_);
    }
    return reportFlaws();
  }

  Input identifyFoundIdle(forms::Form form, const forms::Launches& launches) {
    if (reportsMisspeltCommand(form)) {
      return BrokenFile{};
    }
    if (launches.onGpus || forms::otherEngineIn(source_)) {
      return passedOver(PassReason::OtherEngine);
    }
    if (!forms::mentionsLaunch(source_->text())) {
      return passedOver(form == forms::Form::Script ? PassReason::IdleScript : PassReason::Foreign);
    }

    // An open quote, for example, swallows the command.
    const auto hidesLaunch = [](const Diagnostic& each) {
      return each.severity == Severity::Error && oneOf(each.rule, {"shell-syntax", "limit"});
    };
    if (std::ranges::any_of(flaws_.diagnostics(), hidesLaunch)) {
      return reportFlaws();
    }
    return passedOver(PassReason::QuotedCommand);
  }

  /// `file` is an env file or broken JSON, if it is there.
  Input identifyDocument(const std::optional<File>& file) {
    // A large spec is worth not parsing twice.
    const std::string& text = source_->text();
    const bool isPlainSpec = isNamed() && !file && contains(text, "\nhardware:") &&
                             !mentionsKey(text, "presets") && !mentionsKey(text, "model_type");
    if (isPlainSpec) {
      return SpecFile{source_};
    }

    const Node outline = outlineOf(source_);
    if (looksLikePresetFile(outline)) {
      return PresetFile{source_};
    }

    const SpecLikeness likeness = specLikeness(outline);
    if (likeness == SpecLikeness::Whole || extendsSpec(source_, reader_)) {
      return SpecFile{source_};
    }

    // An overlay may have hosts too.
    const bool mayBeOverlay = likeness == SpecLikeness::Part ||
                              (likeness == SpecLikeness::Possible && outline.size() > 1);
    if (!mayBeOverlay) {
      if (auto site = asSiteFile()) {
        return std::move(*site);
      }
      if (isMeantAsEngineJson(source_->text()) && reportBrokenEngineJson(source_, findings_)) {
        return BrokenFile{};
      }
      if (isNamed() && !file && hasInventoryName(input_.path)) {
        return siteFile(SiteFileKind::Inventory);
      }
    }

    const bool isForOtherTool =
        likeness == SpecLikeness::None &&
        (looksLikeOtherToolsFile(outline) || forms::otherEngineIn(source_) ||
         forms::mentionsLaunch(source_->text()));
    if (isNamed() && isForOtherTool) {
      reportNoLaunch(source_, {}, findings_);
      return BrokenFile{};
    }
    if (isNamed()) {
      return identifyNamedDocument(file);
    }
    if (file && file->format == FileFormat::Env && hasEnding("env")) {
      return passedOver(PassReason::UnloadedEnv);
    }
    return identifyFoundDocument(outline, likeness);
  }

  Input identifyNamedDocument(const std::optional<File>& file) {
    if (file) {
      reportUnusedFile(*file, source_, std::move(flaws_), findings_);
      return BrokenFile{};
    }
    if (reportModelConfig(source_, findings_)) {
      return BrokenFile{};
    }
    return SpecFile{source_};
  }

  Input identifyFoundDocument(const Node& outline, SpecLikeness likeness) {
    if (likeness == SpecLikeness::Part) {
      return identifyPartOfSpec();
    }
    if (flaws_.failed() && looksLikeServerFlags(input_.path, outline)) {
      return reportFlaws();
    }

    if (likeness == SpecLikeness::Possible) {
      return passedOver(PassReason::PartOfSpec);
    }
    if (hasEnding(".json") && looksLikeModelConfig(outline)) {
      return passedOver(PassReason::ModelConfig);
    }
    return passedOver(PassReason::Foreign);
  }

  /// Its keys and types can be checked without the spec that it belongs to.
  Input identifyPartOfSpec() {
    Findings form;
    loadSpec({.source = source_}, reader_, form);
    if (!form.failed()) {
      return passedOver(PassReason::PartOfSpec);
    }

    findings_.adopt(std::move(form));
    return BrokenFile{};
  }

  const InputPath& input_;
  const ShellVariables& variables_;
  const Reader& reader_;
  Findings& findings_;

  std::unique_ptr<std::istream> stream_;
  std::string bytes_;
  SourcePtr source_;
  Findings flaws_;
};

}  // namespace

Input identify(const InputPath& input, const ShellVariables& variables, const Reader& reader,
               Findings& findings) {
  return Identifier(input, variables, reader, findings).identify();
}

SourcePtr readSpecFile(const std::string& path, const Reader& reader, Findings& findings) {
  std::optional<std::string> bytes = readFileBytes(reader, path, {}, findings);
  if (!bytes || reportLog(path, *bytes, findings)) {
    return nullptr;
  }

  SourcePtr source = decode(path, std::move(*bytes), findings);
  if (!source) {
    return nullptr;
  }

  Findings flaws;
  if (readContainerFile(source, {}, flaws)) {
    reportEngineFileAsSpec(path, findings);
    return nullptr;
  }

  if (const std::optional<forms::Form> form = forms::formOf(*source)) {
    if (forms::readLaunches(source, *form, {{}, reader}, flaws).files.empty()) {
      reportUnusedFile({.tree = Node::object()}, source, std::move(flaws), findings);
    } else {
      reportEngineFileAsSpec(path, findings);
    }
    return nullptr;
  }

  const std::optional<File> file = readAsEngineFile(source, flaws);
  if (!file) {
    return reportModelConfig(source, findings) ? nullptr : source;
  }

  if (anyEngineRecognises(*file)) {
    reportEngineFileAsSpec(path, findings);
  } else {
    reportUnusedFile(*file, source, std::move(flaws), findings);
  }
  return nullptr;
}

}  // namespace moeconf
