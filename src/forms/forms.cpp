#include "forms/forms.hpp"

#include "catalog/engine_variables.hpp"
#include "document/json.hpp"
#include "document/yaml.hpp"
#include "forms/contained.hpp"
#include "forms/documents.hpp"
#include "forms/signs.hpp"
#include "forms/starters.hpp"
#include "forms/texts.hpp"
#include "forms/unknown_notes.hpp"
#include "rules/rules.hpp"
#include "runtimes/runtimes.hpp"

namespace moeconf::forms {
namespace {

bool launchesAnyRuntime(const ShellWords& words) {
  return std::ranges::any_of(runtimes(),
                             [&](const Runtime* runtime) { return runtime->launches(words); });
}

template <class Item>
void moveInto(std::vector<Item>& all, std::vector<Item>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

/// Puts the commands of a text on a host of their own.
void moveToOwnHost(std::vector<ShellCommand>& commands, const SourcePtr& text) {
  const Origin start = Origin::in(text, 0);
  for (ShellCommand& command : commands) {
    Site site = command.site ? *command.site : Site{.origin = start};
    site.host = formatted("{}/{}", start.describe(), site.host);
    command.site = std::make_shared<const Site>(std::move(site));
    command.isExcerpt = true;
  }
}

/// Reads one file, or one code block, with all that stands inside it.
class FormReader {
 public:
  explicit FormReader(const ReadSetup& setup) : setup_(setup) {}

  ShellReading read(const SourcePtr& file, Form form, Findings& findings) {
    const bool isYaml = form == Form::Compose || form == Form::Manifest;
    const SourcePtr text =
        isTemplate(*file) ? withHoles(file, isYaml ? TemplateOf::Yaml : TemplateOf::Script) : file;

    switch (form) {
      case Form::Script:
      case Form::Markdown:
        return readShellText(text, findings);
      case Form::Terminal:
        return readShellText(commandsInTerminal(text), findings);
      case Form::Unit:
        return readShellText(scriptOfUnit(text), findings);
      case Form::Compose:
        return readComposeText(text, findings);
      case Form::Manifest:
        return readManifestText(text, findings);
    }
    return {};
  }

 private:
  ShellSetup shellSetup() const {
    return {.given = setup_.variables,
            .wanted = launchesAnyRuntime,
            .reader = setup_.reader,
            .essential = isEngineVariable,
            .forwarder = Starters()};
  }

  ShellReading readShellText(const SourcePtr& script, Findings& findings) {
    ShellReading reading = readShell(script, shellSetup(), findings);
    addDocuments(reading, findings);
    return reading;
  }

  ShellReading readComposeText(const SourcePtr& text, Findings& findings) {
    ComposeReading file = readCompose(parseYaml(text, findings), setup_);
    ShellReading reading = readInvocations(text, file.services, shellSetup(), findings);

    moveInto(reading.assumed, file.assumed);
    addDocuments(reading, findings);
    return reading;
  }

  ShellReading readManifestText(const SourcePtr& text, Findings& findings) {
    const Node documents = looksLikeJson(text->text())
                               ? Node::array({parseJson(text, JsonDialect::Relaxed, findings)})
                               : parseYamlDocuments(text, findings);
    const ManifestReading manifest = readManifest(documents);
    ShellReading reading = readInvocations(text, manifest.containers, shellSetup(), findings);

    // A controller's variables tell a pod its place, and are no settings of its server.
    for (ShellCommand& command : reading.commands) {
      command.env.eraseIf([](const Node& variable) { return variable.key().starts_with("LWS_"); });
    }

    // Its pods may be in another file.
    for (const SourcePtr& script : manifest.scripts) {
      const auto isSame = [&](const SourcePtr& run) {
        return run == script || (run->isEmbedded() && run->outerPlace(0).source == script);
      };
      if (std::ranges::none_of(reading.texts.sources, isSame)) {
        reading.documents.push_back({.source = script});
      }
    }
    addDocuments(reading, findings);
    return reading;
  }

  /// Reads the here-documents that hold a launch, each by itself.
  void addDocuments(ShellReading& reading, Findings& findings) {
    constexpr std::size_t kMostDocuments = 10'000;
    constexpr int kDeepestDocument = 4;

    ++depth_;
    for (const HereDocument& document : std::exchange(reading.documents, {})) {
      const std::string& text = document.source->text();
      const std::string name = lower(document.fileName);
      const bool isForPeople = containsAny(name, {".txt", ".log", ".md", ".py"});
      const std::optional<Form> form =
          mentionsLaunch(text) && !isForPeople ? formOf(name, text) : std::nullopt;
      if (!form) {
        continue;
      }

      if (depth_ > kDeepestDocument || ++documents_ > kMostDocuments) {
        findings.skipped(formatted("the text at {}", Origin::in(document.source, 0).describe()),
                         "put it in a file of its own");
        break;
      }

      Findings flaws;
      ShellReading inner = read(document.source, *form, flaws);
      if (!inner.commands.empty()) {
        moveToOwnHost(inner.commands, document.source);
        add(reading, std::move(inner));
        findings.adopt(std::move(flaws));
      }
    }
    --depth_;
  }

  static void add(ShellReading& all, ShellReading more) {
    moveInto(all.commands, more.commands);
    moveInto(all.assumed, more.assumed);
    moveInto(all.launchingFiles, more.launchingFiles);
    moveInto(all.texts.sources, more.texts.sources);
    all.texts.launches.merge(more.texts.launches);
  }

  const ReadSetup& setup_;
  int depth_ = 0;
  std::size_t documents_ = 0;
};

void addLaunches(Launches& launches, const SourcePtr& file, ShellReading reading,
                 Findings& findings) {
  moveInto(launches.missingScripts, reading.missingScripts);

  const auto gpusOf = [](const ShellCommand& command) {
    return command.site && command.site->container ? (*command.site->container)["options"]["gpus"]
                                                   : Node();
  };
  std::erase_if(reading.commands, [&](const ShellCommand& command) {
    const bool isOnGpus = gpusOf(command).present();
    if (isOnGpus && !launches.onGpus) {
      launches.onGpus = command.site->origin;
    }
    return isOnGpus;
  });
  if (reading.commands.empty()) {
    return;
  }

  File& script =
      launches.files.emplace_back(File{.path = file->name(),
                                       .format = FileFormat::Script,
                                       .tree = Node::object(),
                                       .commands = std::move(reading.commands),
                                       .source = file,
                                       .scripts = std::move(reading.texts),
                                       .launchingFiles = std::move(reading.launchingFiles)});

  // A finding about a variable that is not set points at the command.
  for (ShellCommand& command : script.commands) {
    command.env.origin = command.words.front().origin;
    checkStrayText(command.env, findings);
    useHostsDeviceIds(command, findings);
  }

  noteWhatIsUnknown(script, {reading.assumed.begin(), reading.assumed.end()}, findings);
}

/// A diagram may show commands, in columns and cut short.
bool isDrawing(std::string_view text) {
  const auto isStroke = [](std::string_view line) {
    return trim(line) == "|" || trim(line).starts_with("|  ");
  };
  return containsAny(text, {"│", "└", "▼"}) || std::ranges::any_of(split(text, "\n"), isStroke);
}

std::optional<Form> formOfBlock(const CodeBlock& block) {
  const std::string& text = block.source->text();
  if (!mentionsLaunch(text) ||
      oneOf(block.language, {"python", "py", "json", "diff", "go", "log", "mermaid"})) {
    return std::nullopt;
  }
  if (oneOf(block.language, {"", "text", "txt"}) && isDrawing(text)) {
    return std::nullopt;
  }
  if (oneOf(block.language, {"yaml", "yml"})) {
    return formOf(".yaml", text);
  }
  return formOf("", text).value_or(Form::Script);
}

void addCodeBlocks(Launches& launches, const SourcePtr& file, const ReadSetup& setup,
                   Findings& findings) {
  launches.standAlone = true;

  for (const CodeBlock& block : codeBlocksIn(file)) {
    const std::optional<Form> form = formOfBlock(block);
    Findings flaws;
    ShellReading reading =
        form ? FormReader(setup).read(block.source, *form, flaws) : ShellReading();

    if (!reading.commands.empty()) {
      moveToOwnHost(reading.commands, block.source);
      findings.adopt(std::move(flaws));
      addLaunches(launches, file, std::move(reading), findings);
    } else if (mentionsLaunch(block.source->text())) {
      findings.skipped(formatted("the code block at {}", Origin::in(block.source, 0).describe()),
                       "it names a launch but has none that can be read; put its parts in files");
    }
  }
}

}  // namespace

Launches readLaunches(const SourcePtr& file, Form form, const ReadSetup& setup,
                      Findings& findings) {
  Launches launches;
  if (form == Form::Markdown) {
    addCodeBlocks(launches, file, setup, findings);
  } else {
    addLaunches(launches, file, FormReader(setup).read(file, form, findings), findings);
  }

  if (launches.files.empty()) {
    return launches;
  }
  if (launches.onGpus) {
    findings.skipped(formatted("the server on GPUs at {}", launches.onGpus->describe()),
                     "moeconf knows only Ascend's devices");
  }
  if (const auto other = form == Form::Markdown ? std::nullopt : otherEngineIn(file)) {
    findings.skipped(formatted("the launch of {} at {}", other->name, other->origin.describe()),
                     "moeconf does not know that engine");
  }
  return launches;
}

File readScript(const SourcePtr& script, const ReadSetup& setup, Findings& findings) {
  Launches launches = readLaunches(script, Form::Script, setup, findings);
  if (launches.files.empty()) {
    return {.path = script->name(),
            .format = FileFormat::Script,
            .tree = Node::object(),
            .source = script};
  }
  return std::move(launches.files.front());
}

}  // namespace moeconf::forms
