// Resolves and renders the spec on standard input: prints each role's layout, then the main file.
#include <iostream>
#include <iterator>

#include <moeconf/moeconf.hpp>

int main() {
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
}
