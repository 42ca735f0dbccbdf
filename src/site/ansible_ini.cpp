// Ansible's INI inventory, with the additions of ascend-deployer.
#include "site/ansible_hosts.hpp"
#include "site/ansible_syntax.hpp"
#include "site/host_range.hpp"
#include "site/host_titles.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace ansible {
namespace {

enum class Section { Hosts, Variables, Children };

std::optional<Section> sectionNamed(std::string_view suffix) {
  if (suffix == "hosts") {
    return Section::Hosts;
  }
  if (suffix == "vars") {
    return Section::Variables;
  }
  if (suffix == "children") {
    return Section::Children;
  }
  return std::nullopt;
}

/// Removes the quotes and the comment. A value with an open quote stays as it is.
std::string groupVariableText(std::string_view written) {
  const auto words = splitWords(written);
  if (!words) {
    return std::string(written);
  }

  Strings texts;
  for (const Word& word : *words) {
    texts.push_back(word.text);
  }
  return join(texts, " ");
}

class IniParser {
 public:
  explicit IniParser(Inventory& inventory) : inventory_(inventory), builder_(inventory) {}

  File parse() {
    for (const std::string_view line : contentLines(inventory_.text())) {
      if (builder_.shouldStop()) {
        break;
      }
      parseLine(line);
    }
    return builder_.take();
  }

 private:
  void parseLine(std::string_view line) {
    if (isSectionHeader(line)) {
      parseSectionHeader(line);
      return;
    }

    switch (section_) {
      case Section::Hosts:
        parseHostLine(line);
        break;
      case Section::Variables:
        parseGroupVariable(line);
        break;
      case Section::Children:
        builder_.addChild(groupName_, line.substr(0, line.find_first_of(" \t#;")),
                          inventory_.originOf(line));
        break;
    }
  }

  void parseSectionHeader(std::string_view line) {
    const std::string_view title = sectionTitle(line);
    const std::size_t colon = title.find(':');
    groupName_ = title.substr(0, colon);
    builder_.addGroup(groupName_, inventory_.originOf(line));

    section_ = Section::Hosts;
    if (colon == std::string::npos) {
      return;
    }
    if (const auto section = sectionNamed(lower(title.substr(colon + 1)))) {
      section_ = *section;
    } else {
      reportSyntax(line, "a section is [group], [group:vars] or [group:children]");
    }
  }

  void parseGroupVariable(std::string_view line) {
    if (!contains(line, "=")) {
      reportSyntax(line, "expected key=value in a :vars section");
      return;
    }

    if (const auto assignment = parseAssignment(line)) {
      const Node value(groupVariableText(trim(assignment->value)), inventory_.originOf(line));
      builder_.setGroupVariable(groupName_, assignment->name, value);
    }
  }

  void parseHostLine(std::string_view line) {
    const auto words = splitWords(line);
    if (!words) {
      reportSyntax(line, "a quote on this line is never closed");
      return;
    }

    const std::string& pattern = words->front().text;
    if (contains(pattern, "=")) {
      reportSyntax(line, "expected a host at the start of this line")
          .help("keep each host on one line");
      return;
    }

    HostLine hostLine{.origin = inventory_.originOf(line), .group = std::string(groupName_)};
    for (std::size_t index = 1; index < words->size() && !builder_.shouldStop(); ++index) {
      if (!parseHostVariable((*words)[index], hostLine)) {
        return;
      }
    }

    checkGluedComment(line, words->back(), hostLine);
    builder_.addHosts(std::move(hostLine), pattern);
  }

  /// Returns false if the line cannot be used.
  bool parseHostVariable(const Word& word, HostLine& line) {
    const auto assignment = parseAssignment(word.text);
    if (!assignment) {
      reportSyntax(word.written, "expected key=value after the host")
          .help("quote a value that holds spaces");
      return false;
    }

    const Node value(assignment->value, inventory_.originOf(word.written));
    builder_.setHostVariable(line, assignment->name, value);
    return true;
  }

  /// The user may not know that a `#` inside a word hides the variables after it.
  void checkGluedComment(std::string_view line, const Word& lastWord, HostLine& hostLine) {
    const auto wordStart = static_cast<std::size_t>(lastWord.written.data() - line.data());
    const std::string_view rest = line.substr(wordStart + lastWord.written.size());
    if (rest.starts_with('#') && contains(rest, "=")) {
      builder_.passOver(hostLine.variables, "the variables after a '#' that is not in quotes",
                        inventory_.originOf(rest));
    }
  }

  Finding& reportSyntax(std::string_view place, std::string message) {
    return inventory_.report("syntax", inventory_.originOf(place), std::move(message));
  }

  Inventory& inventory_;
  FileBuilder builder_;
  /// Ansible puts the hosts above the first section into this group.
  std::string_view groupName_ = "ungrouped";
  Section section_ = Section::Hosts;
};

bool isIniLine(std::string_view line) {
  const std::string_view beforeComment = line.substr(0, line.find('#'));
  return isSectionHeader(line) || contains(beforeComment, "=") || isAddressWithPort(line);
}

/// A script's line may be a word and assignments too, so the line must show an address or a
/// variable of an inventory.
bool isEvidentHostLine(std::string_view line) {
  const auto words = splitWords(line);
  if (!words || words->empty() || contains(words->front().text, "=")) {
    return false;
  }

  const auto isAssignment = [](const Word& word) { return contains(word.text, "="); };
  if (namesAddresses(withoutPort(words->front().text))) {
    return std::all_of(words->begin() + 1, words->end(), isAssignment);
  }

  const auto isEvidentVariable = [](const Word& word) {
    const auto assignment = parseAssignment(word.text);
    return assignment && (assignment->name.starts_with("ansible_") ||
                          hostKeyNamed(assignment->name) == HostKey::Address);
  };
  return std::ranges::any_of(*words, isEvidentVariable);
}

/// Other INI files have only assignments under a section, and no such suffixes.
bool showsGroup(std::string_view header, std::string_view nextLine) {
  if (!isSectionHeader(header)) {
    return false;
  }

  const std::string_view title = sectionTitle(header);
  const bool listsHost = !contains(nextLine, "=") && !isSectionHeader(nextLine);
  return title.ends_with(":vars") || title.ends_with(":children") ||
         (listsHost && kindOfGroup(lower(title)) != GroupKind::Other);
}

}  // namespace
}  // namespace ansible

bool looksLikeAnsible(std::string_view text) {
  return std::ranges::any_of(contentLines(text), ansible::isIniLine);
}

bool showsAnsibleHosts(std::string_view text) {
  // Notes and scripts may quote an inventory, but they do not start with one.
  const TextParts lines = contentLines(text);
  if (lines.empty()) {
    return false;
  }
  if (!ansible::isSectionHeader(lines.front())) {
    return ansible::isEvidentHostLine(lines.front());
  }

  return std::ranges::any_of(lines, ansible::isEvidentHostLine) ||
         std::ranges::adjacent_find(lines, ansible::showsGroup) != lines.end();
}

void readAnsible(Inventory& inventory) {
  ansible::addServingHosts(ansible::IniParser(inventory).parse(), inventory);
  ansible::passOverVariableFolders(inventory);
}

}  // namespace moeconf
