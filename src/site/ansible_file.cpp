#include "site/ansible_file.hpp"

#include <limits>

#include "deployment/role.hpp"
#include "site/ansible_syntax.hpp"

namespace moeconf::ansible {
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

GroupKind kindOfGroup(std::string_view name) {
  if (oneOf(name, {"worker", "workers", "hccn", "npu_node"})) {
    return GroupKind::Worker;
  }
  if (oneOf(name, {"master", "masters"})) {
    return GroupKind::Master;
  }
  if (enumNamed<RoleKind>(name)) {
    return GroupKind::Role;
  }
  return GroupKind::Other;
}

std::optional<HostKey> keyOfGroupVariable(std::string_view name) {
  std::optional<HostKey> key = hostKeyNamed(name);
  if (!key) {
    key = keyOfToolVariable(name);
  }

  // A group's hosts cannot share a name or an address, so such a variable is for some playbook.
  if (key == HostKey::Name || key == HostKey::Address) {
    return std::nullopt;
  }
  return key;
}

class FileParser {
 public:
  explicit FileParser(Inventory& inventory) : inventory_(inventory) {}

  File parse() {
    for (const std::string_view line : contentLines(inventory_.text())) {
      if (inventory_.shouldStop() || hasTooManyMembers()) {
        break;
      }
      parseLine(line);
    }
    return std::move(file_);
  }

 private:
  bool hasTooManyMembers() const { return memberCount_ > kMaxValues; }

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
        parseChildGroup(line);
        break;
    }
  }

  void parseSectionHeader(std::string_view line) {
    const std::string title = lower(sectionTitle(line));
    const std::size_t colon = title.find(':');
    groupName_ = title.substr(0, colon);
    findOrAddGroup(groupName_, line);

    section_ = Section::Hosts;
    if (colon == std::string::npos) {
      return;
    }
    if (const auto section = sectionNamed(title.substr(colon + 1))) {
      section_ = *section;
    } else {
      reportSyntax(line, "a section is [group], [group:vars] or [group:children]");
    }
  }

  void parseChildGroup(std::string_view line) {
    const std::string child = lower(line.substr(0, line.find_first_of(" \t#;")));
    findOrAddGroup(child, line).parents.push_back(groupName_);
  }

  void parseGroupVariable(std::string_view line) {
    if (!contains(line, "=")) {
      reportSyntax(line, "expected key=value in a :vars section");
      return;
    }

    const auto assignment = parseAssignment(line);
    if (!assignment) {
      return;
    }
    const auto key = keyOfGroupVariable(assignment->name);
    if (!key) {
      return;
    }

    const auto words = splitWords(trim(assignment->value));
    if (!words) {
      reportOpenQuote(line);
      return;
    }
    Strings texts;
    for (const Word& word : *words) {
      texts.push_back(word.text);
    }

    Group& group = findOrAddGroup(groupName_, line);
    setVariable(group.variables, *key, join(texts, " "), line, Strength::GroupVariable);
  }

  void parseHostLine(std::string_view line) {
    const auto words = splitWords(line);
    if (!words) {
      reportOpenQuote(line);
      return;
    }

    const std::string& hostWord = words->front().text;
    if (contains(hostWord, "=")) {
      reportSyntax(line, "expected a host at the start of this line")
          .help("keep each host on one line");
      return;
    }

    HostLine hostLine{.origin = inventory_.originOf(line), .group = groupName_};
    Int step = 1;
    for (std::size_t index = 1; index < words->size() && !inventory_.shouldStop(); ++index) {
      if (!parseHostVariable((*words)[index], hostLine.variables, step)) {
        return;
      }
    }

    hostLine.hosts = inventory_.expand(withoutPort(hostWord), hostLine.origin, step);
    memberCount_ += hostLine.hosts.size();
    if (hasTooManyMembers()) {
      inventory_.report("limit", hostLine.origin,
                        "the groups have more than the limit of 100,000 members");
    }

    findOrAddGroup(groupName_, line);
    file_.hostLines.push_back(std::move(hostLine));
  }

  /// Reads a word after the host into `variables`. ascend-deployer's `step_len`, the step of a
  /// range of addresses, goes into `step`. Returns false if the line cannot be used.
  bool parseHostVariable(const Word& word, Variables& variables, Int& step) {
    const auto assignment = parseAssignment(word.text);
    if (!assignment) {
      reportSyntax(word.written, "expected key=value after the host")
          .help("quote a value that holds spaces");
      return false;
    }

    const auto [name, value] = *assignment;
    if (const auto key = hostKeyNamed(name)) {
      setVariable(variables, *key, value, word.written, Strength::Explicit);
      return true;
    }
    if (const auto key = keyOfToolVariable(name)) {
      setVariable(variables, *key, value, word.written, Strength::ToolVariable);
      return true;
    }
    if (folded(name) != "steplen") {
      return true;
    }

    const auto number = parseInteger(value);
    if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) {
      inventory_.report("invalid-value", inventory_.originOf(word.written),
                        "step_len must be a whole number above 0");
      return false;
    }
    step = *number;
    return true;
  }

  Group& findOrAddGroup(const std::string& name, std::string_view line) {
    const auto [position, isNew] = file_.groups.try_emplace(name);
    Group& group = position->second;
    if (!isNew) {
      return group;
    }

    group.origin = inventory_.originOf(line);
    group.kind = kindOfGroup(name);
    if (group.kind == GroupKind::Role) {
      setVariable(group.variables, HostKey::Role, name, line, Strength::Explicit);
    }
    return group;
  }

  /// `place` is the part of the file that sets the variable.
  void setVariable(Variables& variables, HostKey key, std::string_view text, std::string_view place,
                   Strength strength) {
    const Origin origin = inventory_.originOf(place);
    Node value = inventory_.value(key, text, origin);
    if (!value.present() || value.isUnknown()) {
      return;
    }

    const Variable variable{std::make_shared<const Node>(std::move(value)), {strength}};
    mergeVariables(variables, {{key, variable}}, origin, inventory_);
  }

  void reportOpenQuote(std::string_view line) {
    reportSyntax(line, "a quote on this line is never closed");
  }

  Finding& reportSyntax(std::string_view place, std::string message) {
    return inventory_.report("syntax", inventory_.originOf(place), std::move(message));
  }

  Inventory& inventory_;
  File file_;
  /// Ansible puts the hosts above the first section into this group.
  std::string groupName_ = "ungrouped";
  Section section_ = Section::Hosts;
  /// A host counts once for each line that gives it.
  std::size_t memberCount_ = 0;
};

}  // namespace

File parseFile(Inventory& inventory) {
  return FileParser(inventory).parse();
}

}  // namespace moeconf::ansible
