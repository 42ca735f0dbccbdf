#include "program.hpp"

#include <filesystem>

#include <sys/wait.h>

#include "document/print.hpp"
#include "pipeline/report.hpp"

namespace moeconf::test {

namespace fs = std::filesystem;

Sandbox::Sandbox() : folder_(fs::temp_directory_path() / "moeconf-test-XXXXXX") {
  if (::mkdtemp(folder_.data()) == nullptr) {
    throw std::runtime_error("cannot make " + folder_);
  }
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Sandbox::write(const std::string& name, const std::string& text, unsigned mode) const {
  fs::create_directories(parentPath(path(name)));
  std::ofstream(path(name), std::ios::binary) << text;
  fs::permissions(path(name), static_cast<fs::perms>(mode));
}

bool Sandbox::has(const std::string& name) const {
  return fs::exists(path(name));
}

Outcome Sandbox::shell(const std::string& script) const {
  write(".run/script", script);
  // A sanitizer's report must not pass for the program's own exit status 1.
  const std::string command = formatted(
      "cd {} && PATH={}:$PATH ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 bash .run/script "
      "</dev/null "
      ">.run/out 2>.run/err",
      shellWord(folder_), shellWord(parentPath(MOECONF_PROGRAM)));
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read(".run/out"),
          read(".run/err")};
}

std::vector<Diagnostic> Sandbox::check(const std::string& arguments) const {
  const Outcome outcome = run("check --format json " + arguments);
  EXPECT_LE(outcome.status, 2) << outcome.err;
  const Node report = parse(outcome.out);
  EXPECT_TRUE(report["diagnostics"].isArray()) << outcome.err;
  std::vector<Diagnostic> found;
  for (const Node& each : report["diagnostics"]) {
    found.push_back({each["rule"].text(), *Fact<Severity>(each["severity"]), each["message"].text(),
                     each["file"].text(), static_cast<int>(*each["line"].integer()),
                     static_cast<int>(*each["column"].integer()), each["help"].text()});
  }
  return found;
}

}  // namespace moeconf::test
