# Script mode: writes OUTPUT, a C++ file that holds the FILES (relative to ROOT) as raw string literals.
set(entries "")
foreach(name IN LISTS FILES)
  file(READ "${ROOT}/${name}" text)
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "// Generated from configs/ by cmake/EmbedConfigs.cmake.
#include \"catalog/embedded.hpp\"

std::span<const moeconf::EmbeddedFile> moeconf::embeddedFiles() {
  // With sv the compiler knows each length. To count it takes more steps than Clang allows a constant expression.
  using namespace std::string_view_literals;
  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
