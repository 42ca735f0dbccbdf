// The library's promise that calls may run on several threads at once. ctest gives each test a
// process of its own, so the threads also meet in the first use of each built-in table.
// `scripts/test --preset thread` runs this file under ThreadSanitizer.
#include <algorithm>
#include <filesystem>
#include <functional>
#include <latch>
#include <thread>

#include "moeconf/check.hpp"
#include "moeconf/disk.hpp"
#include "moeconf/moeconf.hpp"
#include "program.hpp"

namespace moeconf::test::threads {
namespace {

/// Calls the library, and gives the result as text.
using Call = std::function<std::string()>;

constexpr std::size_t kThreads = 4;

/// Makes each call on all threads at once, and then alone. The results must be the same.
void expectSameOnEveryThread(const std::vector<Call>& calls) {
  for (const Call& call : calls) {
    Strings results(kThreads);
    std::latch start(kThreads);
    std::vector<std::thread> threads;
    for (std::string& result : results) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        result = call();
      });
    }
    for (std::thread& thread : threads) {
      thread.join();
    }

    const std::string alone = call();
    EXPECT_FALSE(alone.empty());
    EXPECT_EQ(results, Strings(kThreads, alone));
  }
}

std::optional<std::string> readIfPresent(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) {
    return std::nullopt;
  }
  return readFile(path);
}

std::vector<Spec> exampleSpecs() {
  std::vector<Spec> specs;
  for (const auto& entry : std::filesystem::directory_iterator(sourcePath("configs/examples"))) {
    const std::string path = entry.path();
    if (path.ends_with(".yaml")) {
      specs.push_back({.text = readFile(path), .path = path, .readFile = readIfPresent});
    }
  }
  std::ranges::sort(specs, {}, &Spec::path);
  return specs;
}

std::string resolveAndRender(const Spec& spec) {
  const Rendered rendered = render(spec);
  std::string text = describe(rendered.diagnostics) + resolve(spec).json;
  for (const RenderedFile& file : rendered.files) {
    text += file.path + file.text;
  }
  return text;
}

TEST(Threads, ResolveAndRenderEveryExample) {
  std::vector<Call> calls;
  for (const Spec& spec : exampleSpecs()) {
    calls.emplace_back([spec] { return resolveAndRender(spec); });
  }
  expectSameOnEveryThread(calls);
}

// A finding works out lines and excerpts on demand, also for values of the shared presets.
TEST(Threads, ReportMistakes) {
  std::vector<Call> calls;
  for (Spec spec : exampleSpecs()) {
    for (const char* mistake : {"model.id=qwen3-30b-a3b", "hardware=A910B-32G", "nodse=2"}) {
      spec.settings = {mistake};
      calls.emplace_back([spec] { return resolveAndRender(spec); });
    }
  }
  expectSameOnEveryThread(calls);
}

TEST(Threads, CheckRenderedFolders) {
  const Sandbox box;
  const DiskFileSystem disk;
  std::vector<Call> calls;
  for (const Spec& spec : exampleSpecs()) {
    // The program renders them, so that this process has not yet used the built-in tables.
    const std::string folder = box.path(std::filesystem::path(spec.path).stem());
    ASSERT_EQ(box.run(formatted("render '{}' -o '{}'", spec.path, folder)).status, 0);

    calls.emplace_back([folder, &disk] {
      const Checked checked = checkPaths({.paths = {folder}, .model = "deepseek-r1"}, disk);
      return describe(checked.diagnostics) + std::to_string(checked.fileCount);
    });
    calls.emplace_back([spec] {
      const Report report = check({spec.path}, readIfPresent);
      return describe(report.diagnostics) + formatted("ok: {}", report.ok);
    });
  }
  expectSameOnEveryThread(calls);
}

TEST(Threads, ReadThePresets) {
  std::vector<Call> calls;
  for (const char* hardware : {"A2", "A3"}) {
    calls.emplace_back([hardware] {
      return formatted("{} {}", prefillPreset(hardware, "64k").value().tp,
                       decodePreset(hardware, "16k").value().maxSeqLen);
    });
  }
  expectSameOnEveryThread(calls);
}

}  // namespace
}  // namespace moeconf::test::threads
