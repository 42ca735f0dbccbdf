#include "targets.hpp"

#include <sstream>
#include <stdexcept>

#include "document/json.hpp"
#include "document/path.hpp"
#include "document/unicode.hpp"
#include "forms/forms.hpp"
#include "forms/starters.hpp"
#include "moeconf/moeconf.hpp"
#include "pipeline/report.hpp"
#include "pipeline/triage.hpp"
#include "site/hccn_conf.hpp"
#include "site/hosts.hpp"
#include "sizing/trace.hpp"

namespace moeconf::fuzz {
namespace {

void require(bool kept, const char* promise) {
  if (!kept) {
    throw std::logic_error(promise);
  }
}

/// The files in one input. A line `==> NAME <==`, as `tail -v` prints it, starts another.
class Bundle final : public Reader {
 public:
  Bundle(const std::string& bytes, std::string name) {
    for (std::size_t start = 0; start < bytes.size();) {
      const std::size_t end = std::min(bytes.find('\n', start), bytes.size() - 1) + 1;
      const std::string line = bytes.substr(start, end - start);
      start = end;
      if (line.size() > 9 && line.starts_with("==> ") && line.ends_with(" <==\n")) {
        name = normalPath(line.substr(4, line.size() - 9));
        continue;
      }
      if (!files_.contains(name)) {
        names_.push_back(name);
      }
      files_[name] += line;
    }
    if (names_.empty()) {
      names_.push_back(files_.emplace(name, "").first->first);
    }
  }

  const Strings& names() const { return names_; }
  std::optional<std::string> read(const std::string& path) const {
    const auto found = files_.find(normalPath(path));
    return found == files_.end() ? std::nullopt : std::optional(found->second);
  }
  ReadFile callback() const {
    return [this](const std::string& path) { return read(path); };
  }
  OpenedFile open(const std::string& path) const override {
    const auto text = read(path);
    if (!text) {
      return {nullptr, "no such file"};
    }
    return {std::make_unique<std::istringstream>(*text), ""};
  }
  std::optional<FileStatus> status(const std::string& path) const override {
    return read(path) ? std::optional(FileStatus{}) : std::nullopt;
  }

 private:
  std::map<std::string, std::string> files_;
  Strings names_;
};

void requireVerdictExplained(const Report& report) {
  const bool hasError = std::ranges::any_of(report.diagnostics, [](const Diagnostic& each) {
    return each.severity == Severity::Error && !each.waived;
  });
  require(report.ok != hasError, "input is refused if, and only if, it has an error");
}

void renderSpec(const Spec& spec) {
  const Rendered rendered = render(spec);
  requireVerdictExplained(rendered);
  require(rendered.ok != rendered.files.empty(),
          "files are written if, and only if, the spec is valid");
  for (const RenderedFile& file : rendered.files) {
    require(!file.path.starts_with('/') && !contains("/" + file.path, "/../"),
            "files stay in their folder");
    if (!file.path.ends_with(".json")) {
      continue;
    }
    Findings findings;
    parseJson(std::make_shared<Source>(file.path, file.text, Storage{}), JsonDialect::Strict,
              findings);
    require(!findings.failed(), "rendered JSON is strict JSON");
  }
}

void checkFiles(const Bundle& files) {
  requireVerdictExplained(check(files.names(), files.callback()));
}

void spec(const std::string& bytes) {
  const Bundle files(bytes, "spec.yaml");
  const std::string& name = files.names().front();
  renderSpec({files.read(name).value_or(""), name, {}, files.callback()});
}

void json(const std::string& bytes) {
  const Bundle files(bytes, "config.json");
  Findings findings;
  if (const auto source = readSource(files, files.names().front(), {}, findings)) {
    parseJson(source, JsonDialect::Relaxed, findings);
  }
  checkFiles(files);
}

void shell(const std::string& bytes) {
  checkFiles(Bundle(bytes, "start.sh"));
}

/// Every word has a place in its file.
void requirePlaced(const std::vector<ShellCommand>& commands) {
  for (const ShellCommand& command : commands) {
    for (const ShellWord& word : command.words) {
      const Origin place = word.origin.inFile();
      require(place.source && place.offset <= place.source->text().size(), "a word has a place");
      require(!word.isUnknown || word.text.empty(), "an unknown word has no text");
    }
  }
}

void shellReader(const std::string& bytes) {
  const Bundle files(bytes, "start.sh");
  const ShellVariables given{{"2", "two"}, {"GIVEN", ""}};
  const auto isWanted = [](const ShellWords& words) { return words.size() > 1; };

  Findings findings;
  if (const SourcePtr script = readSource(files, files.names().front(), {}, findings)) {
    // With the usual limit, nearly all of the fuzzer's time would go into endless loops.
    const ShellSetup setup{.given = given,
                           .wanted = isWanted,
                           .reader = files,
                           .forwarder = forms::Starters(),
                           .mostSteps = 5000};
    requirePlaced(readShell(script, setup, findings).commands);
  }
  findings.diagnostics();
}

void launchForms(const std::string& bytes) {
  const Bundle files(bytes, "launch");
  const ShellVariables given;

  Findings findings;
  const SourcePtr source = readSource(files, files.names().front(), {}, findings);
  if (const auto form = source ? forms::formOf(*source) : std::nullopt) {
    for (const File& file : forms::readLaunches(source, *form, {given, files}, findings).files) {
      requirePlaced(file.commands);
    }
  }
  findings.diagnostics();
}

void inventory(const std::string& bytes) {
  const Bundle files(bytes, "hosts");
  Findings findings;
  const Node entries = readInventory(Text(Node("hosts")), files, findings);
  require(entries.present() || findings.failed(), "a refused inventory has an error");
  if (!entries.present()) {
    return;
  }
  // On through the field table, placement and a writer.
  renderSpec(
      {R"({"name": "a", "engine": "vllm", "hardware": "A3", "maxSeqLen": "16k", "hosts": "hosts",
                  "nic": "eth0", "mixed": {"instances": 2},
                  "model": {"id": "deepseek-r1", "quantization": "w8a8", "path": "/data/r1"}})",
       "spec.json",
       {},
       files.callback()});
}

void hccn(const std::string& bytes) {
  Findings findings;
  const auto source = decode("hccn.conf", bytes, findings);
  const bool read = source && !parseHccnConf(source, "npu-0", findings).empty();
  require(read != findings.failed(), "hccn.conf gives addresses or an error");
  findings.diagnostics();
}

void trace(const std::string& bytes) {
  Findings findings;
  const auto summary =
      readTrace(Text(Node("trace")), {18000, 68000}, Bundle(bytes, "trace"), findings);
  require(summary.has_value() != findings.failed(), "a trace gives a summary or an error");
  findings.diagnostics();
  if (!summary) {
    return;
  }
  for (const LengthSummary& each : {summary->input, summary->output, summary->total}) {
    require(each.p50 <= each.p90 && each.p90 <= each.p99 && each.p99 <= each.longest,
            "percentiles rise");
  }
}

/// A first file named spec.yaml is the spec, so that a log's numbers reach the remedies.
void launchLogs(const std::string& bytes) {
  const Bundle files(bytes, "server.log");
  TriageRequest request{.logs = {.paths = files.names()}};
  if (files.names().size() > 1 && files.names().front() == "spec.yaml") {
    request.spec = files.names().front();
    request.logs.paths.erase(request.logs.paths.begin());
  }

  const TriageReport report = triage(request, {files, Presets()});
  require(!report.diagnostics.empty(), "logs never pass in silence");

  if (report.fields["outcome"].text().starts_with("failed")) {
    const Diagnostic& first = report.diagnostics.front();
    require(first.severity == Severity::Error && first.line > 0,
            "the cause comes first, with its line");
    require(first.line <= report.account.lines, "the cause's line is in the logs");
  }

  const std::string text = textReport(report.diagnostics, false);
  require(isUtf8(text) && !containsAny(text, {"\x1B", "\r"}), "a log cannot control the terminal");
}

}  // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all = {{"spec", spec},
                                                    {"json", json},
                                                    {"shell", shell},
                                                    {"inventory", inventory},
                                                    {"shell_reader", shellReader},
                                                    {"forms", launchForms},
                                                    {"hccn", hccn},
                                                    {"logs", launchLogs},
                                                    {"trace", trace}};
  return all;
}

}  // namespace moeconf::fuzz
