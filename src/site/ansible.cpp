// Ansible's INI inventory, with the additions of ascend-deployer.
#include <limits>
#include <map>

#include "site/inventory.hpp"

namespace moeconf {
namespace {

/// A variable's value. As in Ansible, a deeper group's beats its parent's, and the host's own beats
/// all.
struct Setting {
  const Node* value = nullptr;
  std::size_t depth = 0;
};
using Settings = std::map<HostKey, Setting>;
constexpr std::size_t kOwnDepth = std::numeric_limits<std::size_t>::max();
/// `ansible_host` and `set_hostname` yield to our own keys, since a host may be reached at one
/// address and serve at another.
constexpr std::size_t kForeignDepth = kOwnDepth - 1;

/// What the names of a host's groups say about it. The later ones win.
enum class Membership { Master, Other, Pinned, Worker };

struct Group {
  Origin origin;
  Strings parents;
  Settings settings;
  Membership membership = Membership::Other;
  std::size_t depth = 0;
  enum class State { Fresh, Inheriting, Done } state = State::Fresh;
};

struct HostLine {
  Origin origin;
  std::string group;
  Strings hosts;
  Settings settings;
};

struct Member {
  std::string id;
  Origin origin;
  Settings settings;
  Membership membership = Membership::Master;
  /// Lines under `[hccn]` and `[master]` add to a host, but give it its place only if no other line
  /// does.
  std::pair<bool, std::size_t> place{true, std::numeric_limits<std::size_t>::max()};
};

Membership membershipOf(std::string_view group) {
  if (oneOf(group, {"worker", "workers", "hccn", "npu_node"})) {
    return Membership::Worker;
  }
  if (oneOf(group, {"master", "masters"})) {
    return Membership::Master;
  }
  return enumNamed<RoleKind>(group) ? Membership::Pinned : Membership::Other;
}

std::optional<HostKey> foreignKey(std::string_view variable) {
  const std::string name = folded(variable);
  if (oneOf(name, {"ansiblehost", "ansiblesshhost"})) {
    return HostKey::Address;
  }
  if (name == "sethostname") {
    return HostKey::Name;
  }
  if (name == "deviceip") {
    return HostKey::DeviceIps;
  }
  return name == "npunum" ? std::optional(HostKey::Devices) : std::nullopt;
}

struct Word {
  /// Without its quotes.
  std::string text;
  std::string_view written;
};

/// Splits as a shell does, up to a comment. Nothing if a quote stays open.
std::optional<std::vector<Word>> wordsOf(std::string_view line) {
  std::vector<Word> words;
  for (; !line.empty() && line[0] != '#' && line[0] != ';'; line = trim(line)) {
    std::string text;
    char quote = '\0';
    std::size_t at = 0;
    for (; at < line.size() && (quote != '\0' || !isSpace(line[at])); ++at) {
      if (line[at] == '\\' && quote != '\'' && at + 1 < line.size()) {
        text += line[++at];
      } else if (quote == '\0' ? line[at] == '"' || line[at] == '\'' : line[at] == quote) {
        quote = quote == '\0' ? line[at] : '\0';
      } else {
        text += line[at];
      }
    }
    if (quote != '\0') {
      return std::nullopt;
    }
    words.push_back({std::move(text), line.substr(0, at)});
    line.remove_prefix(at);
  }
  return words;
}

/// Empty unless the text is `name=value`.
std::string_view variableOf(std::string_view text) {
  const std::string_view name = trim(text.substr(0, text.find('=')));
  return contains(text, "=") && madeOf(name, "_-.") ? name : std::string_view();
}

std::string_view withoutPort(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  const bool hasPort = colon != std::string_view::npos && allDigits(host.substr(colon + 1)) &&
                       (host.find(':') == colon || host.substr(0, colon).ends_with(']'));
  return hasPort ? host.substr(0, colon) : host;
}

class AnsibleReader {
 public:
  explicit AnsibleReader(Inventory& inventory) : inventory_(inventory) {}

  void read() {
    for (const std::string_view line : contentLines(inventory_.text())) {
      if (inventory_.hopeless() || mentions_ > kMaxValues) {
        return;
      }
      if (isAnsibleSection(line)) {
        readSection(line);
      } else if (section_ == "vars") {
        readGroupVariable(line);
      } else if (section_ == "children") {
        group(lower(line.substr(0, line.find_first_of(" \t#;"))), line).parents.push_back(group_);
      } else {
        readHostLine(line);
      }
    }
    if (inventory_.failed()) {
      return;
    }
    addMembers(members());
  }

 private:
  Finding& report(RuleId rule, const Origin& origin, std::string message) {
    return inventory_.findings().add(rule, {origin}, std::move(message));
  }

  Group& group(const std::string& name, std::string_view line) {
    const auto [entry, isNew] = groups_.try_emplace(name);
    Group& found = entry->second;
    if (!isNew) {
      return found;
    }
    found.origin = inventory_.at(line);
    found.membership = membershipOf(name);
    if (found.membership == Membership::Pinned) {
      set(found.settings, HostKey::Role, name, found.origin, kOwnDepth);
    }
    return found;
  }

  void set(Settings& settings, HostKey key, std::string_view text, const Origin& origin,
           std::size_t depth) {
    Node value = inventory_.value(key, text, origin);
    if (value.present() && !value.isUnknown()) {
      combine(settings, {{key, {&values_.emplace_back(std::move(value)), depth}}}, origin);
    }
  }

  void combine(Settings& settings, const Settings& more, const Origin& origin) {
    for (const auto& [key, setting] : more) {
      Setting& held = settings[key];
      if (held.value == nullptr || setting.depth > held.depth) {
        held = setting;
      } else if (setting.depth == held.depth && !inventory_.hopeless() &&
                 !equal(*held.value, *setting.value)) {
        report(key == HostKey::Role ? RuleId("host-pin") : RuleId("duplicate-key"), origin,
               formatted("{} has two different values here, from {} and {}", nameOf(key),
                         held.value->origin.describe(), setting.value->origin.describe()));
      }
    }
  }

  void readSection(std::string_view line) {
    const std::string title = lower(trim(line.substr(1, line.find(']') - 1)));
    const std::size_t colon = title.find(':');
    group_ = title.substr(0, colon);
    section_ = colon == std::string::npos ? "hosts" : title.substr(colon + 1);
    group(group_, line);
    if (!oneOf(section_, {"hosts", "vars", "children"})) {
      report("syntax", inventory_.at(line),
             "a section is [group], [group:vars] or [group:children]");
    }
  }

  void readGroupVariable(std::string_view line) {
    if (!contains(line, "=")) {
      report("syntax", inventory_.at(line), "expected key=value in a :vars section");
      return;
    }
    const std::string_view name = variableOf(line);
    const auto key = hostKey(name) ? hostKey(name) : foreignKey(name);
    // No group has one name or address; such a variable belongs to some playbook.
    if (!key || key == HostKey::Name || key == HostKey::Address) {
      return;
    }
    const auto words = wordsOf(trim(line.substr(line.find('=') + 1)));
    if (!words) {
      report("syntax", inventory_.at(line), "a quote on this line is never closed");
      return;
    }
    Strings texts;
    for (const Word& word : *words) {
      texts.push_back(word.text);
    }
    set(group(group_, line).settings, *key, join(texts, " "), inventory_.at(line), 0);
  }

  void readHostLine(std::string_view line) {
    HostLine host{inventory_.at(line), group_};
    const auto words = wordsOf(line);
    if (!words) {
      report("syntax", host.origin, "a quote on this line is never closed");
      return;
    }
    if (contains(words->front().text, "=")) {
      report("syntax", host.origin, "expected a host at the start of this line")
          .help("keep each host on one line");
      return;
    }
    Int step = 1;
    for (auto word = words->begin() + 1; word != words->end() && !inventory_.hopeless(); ++word) {
      const Origin origin = inventory_.at(word->written);
      const std::string_view name = variableOf(word->text);
      if (name.empty()) {
        report("syntax", origin, "expected key=value after the host")
            .help("quote a value that holds spaces");
        return;
      }
      const std::string_view text = std::string_view(word->text).substr(word->text.find('=') + 1);
      if (const auto own = hostKey(name)) {
        set(host.settings, *own, text, origin, kOwnDepth);
      } else if (const auto foreign = foreignKey(name)) {
        set(host.settings, *foreign, text, origin, kForeignDepth);
      } else if (folded(name) == "steplen") {
        step = parseInteger(text).value_or(0);
        if (step < 1 || step > std::numeric_limits<int>::max()) {
          report("invalid-value", origin, "step_len must be a whole number above 0");
          return;
        }
      }
    }
    host.hosts = inventory_.expand(withoutPort(words->front().text), step, host.origin);
    mentions_ += host.hosts.size();
    if (mentions_ > kMaxValues) {
      report("limit", host.origin, "the groups have more than the limit of 100,000 members");
    }
    group(group_, line);
    lines_.push_back(std::move(host));
  }

  /// The group with all that it has from its ancestors.
  const Group& inherited(const std::string& name, std::size_t level = 0) {
    Group& child = groups_[name];
    if (child.state == Group::State::Done) {
      return child;
    }
    if (child.state == Group::State::Inheriting || level > kMaxDepth) {
      if (!inventory_.failed()) {
        report("syntax", child.origin, "this group is its own descendant, or is nested too deeply");
      }
      return child;
    }
    child.state = Group::State::Inheriting;
    if (name != "all") {
      child.parents.emplace_back("all");
    }
    for (const std::string& parent : child.parents) {
      child.depth = std::max(child.depth, inherited(parent, level + 1).depth + 1);
    }
    for (auto& [key, setting] : child.settings) {
      setting.depth = std::max(setting.depth, child.depth);
    }
    for (const std::string& parentName : child.parents) {
      const Group& parent = groups_[parentName];
      combine(child.settings, parent.settings, child.origin);
      if (parent.membership > Membership::Other) {
        child.membership = std::max(child.membership, parent.membership);
      }
    }
    child.state = Group::State::Done;
    return child;
  }

  /// Names by address: one group may list a host by its name and another by its address.
  std::map<std::string, std::string> aliases() const {
    std::map<std::string, std::string> names;
    for (const HostLine& line : lines_) {
      const auto address = line.settings.find(HostKey::Address);
      if (address != line.settings.end() && !canonicalAddress(line.hosts[0])) {
        names.emplace(address->second.value->text(), line.hosts[0]);
      }
    }
    return names;
  }

  std::vector<Member> members() {
    const auto names = aliases();
    std::map<std::string, std::size_t> positions;
    std::vector<Member> found;
    std::size_t mention = 0;
    for (const HostLine& line : lines_) {
      const Group& owner = inherited(line.group);
      for (const std::string& written : line.hosts) {
        const std::string& id = names.contains(written) ? names.at(written) : written;
        const auto [position, isNew] = positions.emplace(id, found.size());
        Member& member = isNew ? found.emplace_back(Member{id}) : found[position->second];
        const std::pair place(line.group == "hccn" || owner.membership == Membership::Master,
                              mention++);
        if (place < member.place) {
          std::tie(member.place, member.origin) = std::tie(place, line.origin);
        }
        member.membership = std::max(member.membership, owner.membership);
        combine(member.settings, line.settings, line.origin);
        combine(member.settings, owner.settings, line.origin);
      }
    }
    std::ranges::sort(found, {}, &Member::place);
    return found;
  }

  void addMembers(const std::vector<Member>& members) {
    if (members.empty() || inventory_.failed()) {
      return;
    }
    const Membership most = std::ranges::max(members, {}, &Member::membership).membership;
    std::vector<Origin> others;
    for (const Member& member : members) {
      if (member.membership == Membership::Master && most >= Membership::Pinned) {
        continue;
      }
      if (member.membership == Membership::Other && most == Membership::Worker) {
        others.push_back(member.origin);
      } else if (!inventory_.hopeless()) {
        inventory_.add(entryOf(member), member.origin);
      }
    }
    if (!others.empty()) {
      report("unused-hosts", others[0],
             formatted("left out: {} outside [worker], [hccn] and the roles' groups",
                       counted(std::ssize(others), "host")));
    }
  }

  Node entryOf(const Member& member) {
    Node entry = Node::object();
    for (const auto& [key, setting] : member.settings) {
      entry.set(nameOf(key), *setting.value);
    }
    if (!entry["address"].present() && (hostAddress(member.id) || isFiller(member.id))) {
      entry.set("address", inventory_.value(HostKey::Address, member.id, member.origin));
    } else if (entry["address"].present() && !entry["name"].present()) {
      entry.set("name", inventory_.value(HostKey::Name, member.id, member.origin));
    }
    return entry;
  }

  Inventory& inventory_;
  std::string group_ = "ungrouped";
  std::string section_ = "hosts";
  std::map<std::string, Group> groups_;
  std::vector<HostLine> lines_;
  /// Each value is held once, however many hosts share it.
  std::deque<Node> values_;
  std::size_t mentions_ = 0;
};

}  // namespace

bool isAnsibleSection(std::string_view line) {
  constexpr std::size_t kLongestGroup = 256;
  const std::size_t close = line.find(']');
  if (!line.starts_with('[') || close > kLongestGroup) {
    return false;
  }
  const std::string_view title = trim(line.substr(1, close - 1));
  const std::string_view rest = trim(line.substr(close + 1));
  return !title.empty() && title.find_first_of(" ,\"'{[") == std::string_view::npos &&
         !canonicalAddress(title) && (rest.empty() || rest[0] == '#' || rest[0] == ';');
}

bool looksLikeAnsible(std::string_view text) {
  return std::ranges::any_of(contentLines(text), [](std::string_view line) {
    return isAnsibleSection(line) || contains(line.substr(0, line.find('#')), "=");
  });
}

void readAnsible(Inventory& inventory) {
  AnsibleReader(inventory).read();
}

}  // namespace moeconf
