// Runs the fuzz targets on their seeds, and on every input that once broke them.
#include <filesystem>

#include "../program.hpp"
#include "targets.hpp"

namespace moeconf::test {
namespace {

class FuzzReplay : public testing::TestWithParam<std::pair<const std::string, fuzz::Target>> {};

TEST_P(FuzzReplay, SurvivesItsSavedInputs) {
  const auto& [name, target] = GetParam();
  int inputs = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(sourcePath("tests/fuzz/inputs/" + name))) {
    EXPECT_NO_THROW(target(readFile(file.path()))) << file.path();
    ++inputs;
  }
  EXPECT_GT(inputs, 0);
}

INSTANTIATE_TEST_SUITE_P(Targets, FuzzReplay, testing::ValuesIn(fuzz::targets()),
                         [](const auto& each) { return each.param.first; });

}  // namespace
}  // namespace moeconf::test
