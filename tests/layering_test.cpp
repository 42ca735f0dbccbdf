// What each folder under src/ may include and may name.
#include <filesystem>

#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "pipeline/engine.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

struct SourceFile {
  /// Below src/.
  std::string path;
  std::string text;

  std::string topFolder() const { return path.substr(0, path.find('/')); }
  bool isIn(const std::string& folder) const { return path.starts_with(folder + "/"); }
};

std::vector<SourceFile> sourceFiles() {
  const std::filesystem::path root = sourcePath("src");

  std::vector<SourceFile> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.is_regular_file()) {
      files.push_back({entry.path().lexically_relative(root), readFile(entry.path())});
    }
  }
  return files;
}

Strings includedFolders(const SourceFile& file) {
  constexpr std::string_view kInclude = "#include \"";

  Strings folders;
  for (const std::string_view line : split(file.text, "\n")) {
    if (line.starts_with(kInclude)) {
      folders.emplace_back(line.substr(kInclude.size(), line.find('/') - kInclude.size()));
    }
  }
  return folders;
}

std::string folderOfLauncher(std::string_view name) {
  return "launchers/" + replaced(name, "-", "_");
}

/// The runtimes that configs/engines.json gives to a launcher.
Strings runtimesStartedBy(std::string_view launcher) {
  Strings names;
  for (const std::string& name : engineNames()) {
    const EngineFacts engine = findEngineFacts(name).value();
    const bool usesIt = engine.splitLauncher->name == launcher ||
                        engine.mixedLauncher->name == launcher ||
                        holds(engine.otherLaunchers, launcher);
    if (usesIt && !holds(names, engine.runtime->name)) {
      names.push_back(engine.runtime->name);
    }
  }
  return names;
}

/// A launcher that starts one runtime only writes that runtime's keys, so it may name it.
bool mayNameRuntime(const SourceFile& file, const std::string& runtime) {
  if (file.isIn("runtimes/" + runtime) || file.path == "runtimes/runtimes.cpp") {
    return true;
  }

  return std::ranges::any_of(launchers(), [&](const Launcher* launcher) {
    return file.isIn(folderOfLauncher(launcher->name())) &&
           runtimesStartedBy(launcher->name()) == Strings{runtime};
  });
}

/// Comments count too. A launcher's name may contain its runtime's, as in the list of launchers.
bool namesRuntime(const SourceFile& file, const std::string& runtime) {
  std::string text = lower(file.text);
  for (const Launcher* launcher : launchers()) {
    text = replaced(text, replaced(launcher->name(), "-", "_"), "");
  }
  return contains(text, runtime);
}

bool namesLauncher(const SourceFile& file, const std::string& launcher) {
  // These are ordinary words or keys of the spec too, so only their uses as a name count.
  if (holds(launcherChoices(), launcher)) {
    return containsAny(file.text, {launcher + "::", formatted("include \"launchers/{}/", launcher),
                                   formatted("== \"{}\"", launcher)});
  }

  const std::string text = replaced(lower(file.text), "_", "-");
  return contains(text, launcher);
}

TEST(Layering, AFolderIncludesOnlyThoseAboveIt) {
  const Strings order{"moeconf",   "document", "shell",     "deployment", "catalog",  "site",
                      "spec",      "resolve",  "sizing",    "rules",      "launch",   "runtimes",
                      "launchers", "forms",    "preflight", "logs",       "pipeline", "cli"};

  for (const SourceFile& file : sourceFiles()) {
    const auto own = std::ranges::find(order, file.topFolder());
    ASSERT_NE(own, order.end()) << file.path;

    for (const std::string& folder : includedFolders(file)) {
      EXPECT_LE(std::ranges::find(order, folder), own) << file.path << " includes " << folder;
    }
  }
}

TEST(Layering, ARuntimeIsNamedOnlyInItsFolderAndTheList) {
  const std::vector<SourceFile> files = sourceFiles();

  for (const std::string& runtime : runtimeNames()) {
    int mentions = 0;
    for (const SourceFile& file : files) {
      if (namesRuntime(file, runtime)) {
        EXPECT_TRUE(mayNameRuntime(file, runtime)) << file.path << " names " << runtime;
        ++mentions;
      }
    }
    EXPECT_GT(mentions, 0) << runtime;
  }
}

TEST(Layering, ALauncherIsNamedOnlyInItsFolderAndTheList) {
  const std::vector<SourceFile> files = sourceFiles();

  for (const Launcher* launcher : launchers()) {
    const std::string name(launcher->name());
    int mentions = 0;
    for (const SourceFile& file : files) {
      if (namesLauncher(file, name)) {
        const bool allowed =
            file.isIn(folderOfLauncher(name)) || file.path == "launchers/launchers.cpp";
        EXPECT_TRUE(allowed) << file.path << " names " << name;
        ++mentions;
      }
    }
    EXPECT_GT(mentions, 0) << name;
  }
}

TEST(Layering, NoCodeHoldsTheNameOfAKindOfHardware) {
  Strings names = hardwareNames();
  std::ranges::copy(hardwareAliases(), std::back_inserter(names));

  for (const SourceFile& file : sourceFiles()) {
    for (const std::string& name : names) {
      EXPECT_FALSE(contains(file.text, "\"" + name + "\"")) << file.path << " names " << name;
    }
  }
}

TEST(Layering, TheListsOfCodeMatchTheEnginesInTheData) {
  Strings listed;
  for (const Runtime* runtime : runtimes()) {
    listed.emplace_back(runtime->name());
  }
  EXPECT_TRUE(std::ranges::is_permutation(listed, runtimeNames()));

  for (const Launcher* launcher : launchers()) {
    EXPECT_FALSE(runtimesStartedBy(launcher->name()).empty()) << launcher->name();
  }
  for (const std::string& name : engineNames()) {
    const EngineFacts engine = findEngineFacts(name).value();
    EXPECT_EQ(launcherOf(*engine.splitLauncher).name(), engine.splitLauncher->name);
    EXPECT_EQ(launcherOf(*engine.mixedLauncher).name(), engine.mixedLauncher->name);
  }
}

}  // namespace
}  // namespace moeconf::test
