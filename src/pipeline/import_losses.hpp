#pragma once

#include <map>
#include <set>

#include "pipeline/compile.hpp"

namespace moeconf {

/// What an imported spec does not carry. A loss that many hosts repeat is reported once.
class Losses {
 public:
  void add(const Origin& place, std::string message, std::string help);
  void addUnusedFile(const std::string& path);

  void report(Findings& findings) const;

 private:
  struct Loss {
    Origin place;
    std::string message;
    std::string help;
    /// The other files in which it was found.
    std::set<std::string> otherFiles;
  };

  std::vector<Loss> losses_;
  /// By message and the text of the line.
  std::map<std::pair<std::string, std::string>, std::size_t> positions_;
};

/// The whole line at which a value stands, without the space around it.
std::string_view lineAt(const Origin& place);

/// `--port` for `/flags/port`, `NAME` for `/env/NAME`, and a dotted path for any other pointer.
std::string labelOfPointer(std::string_view pointer);

/// Adds the values that are not known, and those in which `diff` finds the spec to differ.
void addLostValues(const Deployment& actual, const Node& records, Compiled rendered,
                   Losses& losses);

}  // namespace moeconf
