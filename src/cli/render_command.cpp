#include <set>

#include "cli/console.hpp"
#include "cli/out_folder.hpp"
#include "cli/session.hpp"
#include "document/path.hpp"
#include "document/print.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/scale.hpp"

namespace moeconf::cli {
namespace {

void checkUsage(const Arguments& arguments) {
  const bool toFolder = arguments.has("--out") || arguments.has("--out-root");
  const auto refuse = [](bool wrong, const char* why) {
    if (wrong) {
      throw Failure(why);
    }
  };
  refuse(arguments.has("--out") && arguments.has("--out-root"), "give either -o or --out-root");
  refuse(arguments.operands.size() > 1 && !arguments.has("--out-root"),
         "several specs need --out-root DIR");
  refuse(arguments.operands.size() > 1 && arguments.has("--running"),
         "--running scales one deployment");
  refuse(!toFolder && (arguments.has("--check") || arguments.has("--force")),
         "--check and --force need -o DIR or --out-root DIR");
  refuse(toFolder && arguments.has("--file"),
         "--file prints one file, so it excludes -o and --out-root");
  refuse(toFolder && arguments.value("--format", "json") != "json",
         "the engines read JSON only, so --format yaml is for printing, without -o");
}

/// The host's own files first, then the rank table of its instance.
void keepHostFiles(Compiled& compiled, const std::string& name) {
  const Host& host = hostNamed(compiled.stated, name);
  const std::string folder = formatted("hosts/{}/", host.name);
  if (compiled.stated.launcher().placesRanks) {
    throw Failure("this deployment runs on Kubernetes, so no file belongs to one host");
  }
  std::erase_if(compiled.files, [&](const File& file) { return !holds(file.hosts, host.name); });
  std::stable_partition(compiled.files.begin(), compiled.files.end(),
                        [&](const File& file) { return file.path.starts_with(folder); });
}

void printFile(const Files& files, const Arguments& arguments) {
  const std::string name = arguments.value("--file", files.front().path);
  auto file = std::ranges::find(files, name, &File::path);
  if (file == files.end() && arguments.has("--host")) {
    file = std::ranges::find(files, name, [](const File& each) { return baseName(each.path); });
  }
  if (file == files.end()) {
    Strings names;
    for (const File& each : files) {
      names.push_back(each.path);
    }
    throw Failure(
        formatted("there is no file {}; there are {}", inQuotes(name), listed(names, "and")));
  }
  if (!arguments.has("--format") ||
      (file->format == FileFormat::Json && arguments.value("--format") == "json")) {
    return printData(textOf(*file));
  }
  printTree(file->tree, arguments.value("--format"));
}

/// With --out-root, the name must be safe as a folder, and no other spec's.
std::string folderFor(const Deployment& deployment, const Arguments& arguments,
                      std::set<std::string>& taken, Findings& findings) {
  if (!arguments.has("--out-root")) {
    return arguments.value("--out");
  }
  const Text& name = deployment.name;
  if (!name) {
    findings.add("missing-value", {}, "--out-root needs the spec's name");
  } else if (contains(*name, "/") || name->starts_with('.')) {
    findings.add("invalid-value", {name},
                 formatted("{} cannot name a folder under --out-root", inQuotes(*name)));
  } else if (!taken.insert(*name).second) {
    findings.add(
        "duplicate-key", {name},
        formatted("another spec is also named {}, and would get the same folder", inQuotes(*name)));
  }
  return joinPath(arguments.value("--out-root"), name.valueOr(""));
}

std::string lines(const Strings& texts, std::string_view prefix) {
  std::string text;
  for (const std::string& line : texts) {
    text += formatted("{}{}\n", prefix, line);
  }
  return text;
}

Exit reportDrift(const std::vector<OutFolder>& folders) {
  std::string drift;
  for (const OutFolder& folder : folders) {
    drift += lines(folder.drift(), "drift: ");
  }
  printMessage(drift.empty() ? "no drift\n" : drift);
  return drift.empty() ? Exit::Fine : Exit::Differs;
}

void writeFolders(const std::vector<OutFolder>& folders, const Strings& steps,
                  const Reader& reader) {
  std::string objections;
  for (const OutFolder& folder : folders) {
    objections += lines(folder.objections(), "  ");
  }
  if (!objections.empty()) {
    throw Failure(formatted(
        "nothing was written, since this would lose:\n{}Use --force to go ahead.", objections));
  }
  for (const OutFolder& folder : folders) {
    reader.progress("writing", static_cast<std::size_t>(&folder - folders.data()), folders.size());
    const std::string summary = folder.write();
    printMessage(lines(folder.remarks(), "note: ") + summary + "\n");
  }
  if (folders.size() == 1) {
    printMessage("Next:\n" + lines(steps, "  - "));
  }
}

}  // namespace

Exit runRender(Session& session) {
  const Arguments& arguments = session.arguments;
  checkUsage(arguments);
  const bool toFolder = arguments.has("--out") || arguments.has("--out-root");
  const Strings paths = arguments.operands.empty() ? Strings{""} : arguments.operands;
  std::vector<OutFolder> folders;
  std::set<std::string> names;
  Strings steps;
  Exit status = Exit::Fine;
  for (const std::string& path : paths) {
    session.workspace().reader.progress("rendering", static_cast<std::size_t>(&path - paths.data()),
                                        paths.size());
    Findings findings;
    const Node spec = session.loadSpec(path, findings);
    auto compiled = spec.present() ? compile(spec, Purpose::Deploy, session.workspace(), findings)
                                   : std::nullopt;
    const std::string folder = compiled && !findings.failed()
                                   ? folderFor(compiled->stated, arguments, names, findings)
                                   : "";
    if (!findings.failed() && arguments.has("--running")) {
      scaleRunning(*compiled, arguments.value("--running"), session.workspace(), findings);
    }
    status = std::max(status, Session::report(findings.diagnostics()));
    if (status != Exit::Fine) {
      continue;
    }
    if (arguments.has("--host")) {
      keepHostFiles(*compiled, arguments.value("--host"));
    }
    if (!toFolder) {
      printFile(compiled->files, arguments);
      continue;
    }
    folders.emplace_back(folder, compiled->files, arguments.has("--host"),
                         arguments.has("--force"));
    steps.clear();
    for (const NextStep& step : nextSteps(compiled->stated, compiled->plan, folder)) {
      if (step.when == NextStep::When::Always || !arguments.has("--running")) {
        steps.push_back(step.text);
      }
    }
  }
  if (status != Exit::Fine || !toFolder) {
    return status;
  }
  if (arguments.has("--check")) {
    return reportDrift(folders);
  }
  writeFolders(folders, steps, session.workspace().reader);
  return Exit::Fine;
}

}  // namespace moeconf::cli
