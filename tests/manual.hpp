#pragma once

#include "program.hpp"

namespace moeconf::test {

struct FencedBlock {
  std::string language;
  std::string text;
};

inline std::vector<FencedBlock> blocksOf(const std::string& page) {
  std::vector<FencedBlock> blocks;
  std::istringstream lines(readFile(sourcePath(page)));
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) {
        blocks.push_back({line.substr(3), ""});
      }
    } else if (inside) {
      blocks.back().text += line + "\n";
    }
  }
  return blocks;
}

}  // namespace moeconf::test
