// Resolves and renders the spec on standard input: prints each role's layout, then the main file.
// Then checks the files and folders that its arguments name, for DeepSeek-R1 on A3.
#include <iostream>
#include <iterator>

#include <moeconf/check.hpp>
#include <moeconf/disk.hpp>
#include <moeconf/moeconf.hpp>

int main(int argc, char** argv) {
  const moeconf::Spec spec{.text = std::string(std::istreambuf_iterator<char>(std::cin), {})};
  for (const moeconf::ResolvedRole& role : moeconf::resolve(spec).roles) {
    std::cout << role.name << " dp " << role.dp << " tp " << role.tp << '\n';
  }

  const moeconf::Rendered rendered = moeconf::render(spec);
  for (const moeconf::Diagnostic& each : rendered.diagnostics) {
    std::cerr << each.message << '\n';
  }
  if (!rendered.ok) {
    return 1;
  }
  std::cout << rendered.files.front().text;

  const moeconf::CheckOptions options{
      .paths = {argv + 1, argv + argc}, .model = "deepseek-r1", .hardware = "A3"};
  const moeconf::Checked checked = moeconf::checkPaths(options, moeconf::DiskFileSystem());
  std::cout << "checked " << checked.fileCount << '\n';
  return checked.ok ? 0 : 1;
}
