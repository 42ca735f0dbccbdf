#pragma once

#include <bit>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include <gtest/gtest.h>

#include "document/node.hpp"
#include "document/path.hpp"
#include "document/reader.hpp"
#include "document/yaml.hpp"

namespace moeconf::test {

/// Files by path, in place of a disk.
class MemoryFiles : public Reader {
 public:
  std::map<std::string, std::string> files;

  MemoryFiles() = default;
  explicit MemoryFiles(std::map<std::string, std::string> contents) : files(std::move(contents)) {}

  OpenedFile open(const std::string& path) const override {
    const auto found = files.find(normalPath(path));
    if (found == files.end()) {
      return {nullptr, "No such file or directory"};
    }
    return {std::make_unique<std::istringstream>(found->second), ""};
  }

  std::optional<FileStatus> status(const std::string& path) const override {
    if (files.contains(normalPath(path))) {
      return FileStatus{};
    }
    return list(path).empty() ? std::nullopt : std::optional(FileStatus{.isFolder = true});
  }

  Strings list(const std::string& folder) const override {
    const std::string prefix = normalPath(folder) == "." ? "" : normalPath(folder) + "/";
    Strings names;
    for (const auto& [path, text] : files) {
      if (!path.starts_with(prefix)) {
        continue;
      }
      const std::string name =
          path.substr(prefix.size(), path.find('/', prefix.size()) - prefix.size());
      if (!holds(names, name)) {
        names.push_back(name);
      }
    }
    return names;
  }
};

inline std::string readFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << path;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

inline std::string utf16Bytes(std::u16string_view text, std::endian byteOrder) {
  std::string bytes;
  for (const char16_t unit : text) {
    const auto high = static_cast<char>(unit >> 8U);
    const auto low = static_cast<char>(unit);
    if (byteOrder == std::endian::big) {
      bytes += {high, low};
    } else {
      bytes += {low, high};
    }
  }
  return bytes;
}

/// One line a finding, for comparisons and failure messages.
inline std::string describe(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& d : diagnostics) {
    text += formatted("{}:{}: [{}] {} | {}\n", d.file, d.line, d.rule, d.message, d.help);
  }
  return text;
}

/// The ids of the findings of one severity, in order.
inline Strings rulesOf(const std::vector<Diagnostic>& diagnostics,
                       Severity severity = Severity::Error) {
  Strings ids;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == severity && !diagnostic.waived) {
      ids.push_back(diagnostic.rule);
    }
  }
  return ids;
}

/// YAML or JSON that must be valid.
inline Node parse(const std::string& text) {
  Findings findings;
  Node tree = parseDocument(std::make_shared<Source>("text", text, Storage{}), findings);
  EXPECT_FALSE(findings.failed()) << describe(findings.diagnostics());
  return tree;
}

/// A file of the reference data, which is not part of the project.
inline std::string dataPath(const std::string& relative) {
  const char* folder = std::getenv("MOECONF_TEST_DATA");
  return folder == nullptr || *folder == '\0' ? "" : joinPath(folder, relative);
}

/// The fixture of tests that need the reference data.
class WithData : public testing::Test {
 protected:
  void SetUp() override {
    if (dataPath(".").empty()) {
      GTEST_SKIP() << "MOECONF_TEST_DATA is not set";
    }
  }
};

}  // namespace moeconf::test
