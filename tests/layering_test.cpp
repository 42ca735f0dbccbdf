#include <filesystem>

#include "program.hpp"

namespace moeconf::test {
namespace {

TEST(Layering, AFolderIncludesOnlyThoseAboveIt) {
  const Strings order{"moeconf", "document", "shell",     "deployment", "catalog",
                      "site",    "spec",     "resolve",   "sizing",     "rules",
                      "launch",  "runtimes", "launchers", "pipeline",   "cli"};
  constexpr std::string_view kInclude = "#include \"";
  for (const auto& entry : std::filesystem::recursive_directory_iterator(sourcePath("src"))) {
    if (!entry.is_regular_file()) {
      continue;
    }
    const auto own = std::ranges::find(
        order, entry.path().lexically_relative(sourcePath("src")).begin()->string());
    ASSERT_NE(own, order.end()) << entry.path();
    const std::string text = readFile(entry.path());
    for (const std::string_view line : split(text, "\n")) {
      if (!line.starts_with(kInclude)) {
        continue;
      }
      EXPECT_LE(
          std::ranges::find(order, line.substr(kInclude.size(), line.find('/') - kInclude.size())),
          own)
          << entry.path() << ": " << line;
    }
  }
}

}  // namespace
}  // namespace moeconf::test
