#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The parts of one line of Ansible's INI inventory.
namespace moeconf::ansible {

/// True for a trimmed line such as `[worker]` or `[all:vars]`.
bool isSectionHeader(std::string_view line);

/// Returns the trimmed text between the brackets of a section header.
std::string_view sectionTitle(std::string_view header);

struct Word {
  /// Without its quotes and backslashes.
  std::string text;
  /// It points into the line.
  std::string_view written;
};

/// Splits a trimmed line as a shell does, up to a comment. Returns nothing if a quote stays open.
std::optional<std::vector<Word>> splitWords(std::string_view line);

struct Assignment {
  std::string_view name;
  std::string_view value;
};

/// Returns nothing unless the text is `name=value`.
std::optional<Assignment> parseAssignment(std::string_view text);

/// Removes the SSH port from `host:2222` and `[2001:db8::1]:2222`.
std::string_view withoutPort(std::string_view host);

/// True for a trimmed line that starts with an address and an SSH port.
bool isAddressWithPort(std::string_view line);

}  // namespace moeconf::ansible
