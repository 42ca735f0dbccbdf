#include "rules/keys.hpp"

#include <map>

#include "rules/rules.hpp"
#include "site/hosts.hpp"

namespace moeconf {
namespace {

std::optional<std::string_view> typeWanted(const Node& value, KeyType type) {
  const auto unless = [](bool fits, std::string_view wanted) {
    return fits ? std::nullopt : std::optional(wanted);
  };

  switch (type) {
    case KeyType::Any:
      return std::nullopt;
    case KeyType::Bool:
      return unless(value.boolean().has_value(), "true or false");
    case KeyType::BoolOrNull:
      return unless(value.boolean() || value.isNull(), "true, false or null");
    case KeyType::LooseBool:
      return unless(value.boolean() || oneOf(lower(value.text()), {"true", "false"}),
                    "true or false");
    case KeyType::Integer:
    case KeyType::IntegerOrAuto:
      return unless(value.integer().has_value(), "a whole number");
    case KeyType::IntegerText:
      return unless(value.isString() && allDigits(value.text()), "a whole number in double quotes");
    case KeyType::Number:
      return unless(value.number().has_value(), "a number");
    case KeyType::String:
      return unless(value.isString(), "text in double quotes");
    case KeyType::Address:
      return unless(value.isString() && canonicalAddress(value.text()), "an IP address");
    case KeyType::List:
      return unless(value.isArray(), "a list");
    case KeyType::StringList:
      return unless(value.isArray(), "a list of strings");
    case KeyType::Object:
      return unless(value.isObject(), "an object");
    case KeyType::ObjectList:
      return unless(value.isArray() && value.size() > 0, "a list of one or more objects");
  }
  return std::nullopt;
}

std::string quotingHelp(const Node& value, KeyType type) {
  if (!value.isScalar()) {
    return {};
  }
  const Node other = value.isString() ? Node::plain(value.text(), {}) : Node(value.text());
  const bool spelledForJson = !other.boolean() || oneOf(value.text(), {"true", "false"});
  if (typeWanted(other, type) || !spelledForJson) {
    return {};
  }
  return value.isString() ? "remove the quotes" : "put it in double quotes";
}

std::optional<std::string> rangeWanted(const Node& value, const Key& key) {
  if (!key.choices.empty()) {
    const auto choices = split(key.choices, " ");
    return holds(choices, value.text()) ? std::nullopt
                                        : std::optional(listed({choices.begin(), choices.end()}));
  }
  if ((key.least == 0 && key.most == 0) ||
      (key.type == KeyType::IntegerOrAuto && value.integer() == -1)) {
    return std::nullopt;
  }
  double amount = value.number().value_or(static_cast<double>(value.text().size()));
  if (key.type == KeyType::IntegerText) {
    amount = parseNumber(value.text()).value_or(-1);
  }
  if (amount >= key.least && amount <= key.most) {
    return std::nullopt;
  }
  const std::string range = key.most == kLargestInteger && amount < key.least
                                ? formatted("at least {:.10g}", key.least)
                                : formatted("from {:.10g} to {:.10g}", key.least, key.most);
  return formatted("{}{}{}", key.type == KeyType::IntegerOrAuto ? "-1, or " : "", range,
                   key.type == KeyType::String ? " characters long" : "");
}

class KeyChecker {
 public:
  KeyChecker(const Deployment& deployment, Findings& findings)
      : deployment_(deployment), findings_(findings) {}

  void object(Node& object, Keys keys, std::string_view name) {
    std::vector<std::pair<std::string_view, Need>> absent;
    // Only what a user wrote can be misspelt, and looking for near misses is slow.
    const auto isUsers = [](const Node& member) { return member.origin.fromUser(); };
    std::ptrdiff_t matched = 0;
    for (const Key& key : std::span(keys.first, keys.count)) {
      for (const std::string_view each : split(key.names, " ")) {
        Node* member = object.find(each);
        if (member != nullptr) {
          value(*member, key);
        }
        matched += member != nullptr && isUsers(*member) ? 1 : 0;
        if (member == nullptr && key.need != Need::Optional) {
          absent.emplace_back(each, key.need);
        }
      }
    }
    const Strings misspelt =
        matched < std::ranges::count_if(object, isUsers) ? strangers(object, keys) : Strings();
    std::erase_if(absent, [&](const auto& entry) { return holds(misspelt, entry.first); });
    for (const bool certain : {true, false}) {
      Strings names;
      for (const auto& [each, need] : absent) {
        if (isNeeded(need) && isCertain(need) == certain) {
          names.emplace_back(each);
        }
      }
      if (names.empty()) {
        continue;
      }
      findings_
          .add("missing-key", {object.origin.key()},
               formatted("{} lacks {}", name, listed(names, "and")))
          .warningIf(!certain)
          .help(certain ? "add the missing keys" : recentKeysHelp());
    }
    for (const auto& [each, need] : absent) {
      if (need == Need::Required) {
        object.set(each, Node(Node::Kind::Unknown, Origin::engineDefault()));
      }
    }
  }

 private:
  /// Only the tables of a runtime with a format change have `Recent` keys.
  const FormatChange& formatChange() const { return deployment_.runtime().formatChange.value(); }

  bool isNeeded(Need need) const {
    switch (need) {
      case Need::Optional:
        return false;
      case Need::Required:
        return true;
      case Need::Recent:
        return !deployment_.before(formatChange().newKeysMayBeNeededSince);
      case Need::Older:
        return deployment_.hasOlderFormat();
    }
    return false;
  }

  bool isCertain(Need need) const {
    return need != Need::Recent || deployment_.since(formatChange().release);
  }

  std::string recentKeysHelp() const {
    const Version release = formatChange().release;
    return formatted("{} {}.{} needs that; give --engine-version for an older release",
                     deployment_.runtime().title, release.majorNumber, release.minorNumber);
  }

  void value(Node& value, const Key& key) {
    if (value.isUnknown()) {
      return;
    }
    const bool mayBePlaceholder = key.type == KeyType::Address ||
                                  key.type == KeyType::IntegerText || key.type == KeyType::Integer;
    if (mayBePlaceholder && value.isString() &&
        reportPlaceholder(Text(value), value.key(), false, findings_)) {
    } else if (const auto type = typeWanted(value, key.type)) {
      findings_
          .add("key-type", {value},
               formatted("{} must be {}, not {}", value.key(), *type,
                         value.isArray() && value.size() == 0 ? "an empty list" : shown(value)))
          .help(quotingHelp(value, key.type));
    } else if (const auto range = rangeWanted(value, key)) {
      findings_.add("key-range", {value},
                    formatted("{} must be {}, not {}", value.key(), *range, shown(value)));
    } else {
      children(value, key);
      return;
    }
    value.become(Node(Node::Kind::Unknown, value.origin));
  }

  void children(Node& value, const Key& key) {
    if (key.type == KeyType::Object && key.children.count > 0) {
      object(value, key.children, value.key());
    }
    if (key.type != KeyType::ObjectList && key.type != KeyType::StringList) {
      return;
    }
    const bool ofObjects = key.type == KeyType::ObjectList;
    for (Node& item : value) {
      if (ofObjects && item.isObject()) {
        object(item, key.children, formatted("this entry of {}", value.key()));
      } else if (!item.isUnknown() && (ofObjects || !item.isString())) {
        findings_.add("key-type", {item},
                      formatted("each entry of {} must be {}, not {}", value.key(),
                                ofObjects ? "an object" : "text", shown(item)));
        item.become(Node(Node::Kind::Unknown, item.origin));
      }
    }
  }

  /// Reports keys that are nearly one of ours. Returns the keys that were meant.
  Strings strangers(Node& object, Keys keys) {
    Strings known;
    Strings unused;
    Strings needed;
    std::map<std::string_view, Int> fallbacks;
    for (const Key& key : std::span(keys.first, keys.count)) {
      for (const std::string_view each : split(key.names, " ")) {
        known.emplace_back(each);
        if (key.fallback) {
          fallbacks[each] = *key.fallback;
        }
        if (!object[each].origin.fromUser()) {
          unused.emplace_back(each);
        }
        if (!object[each].present() && isNeeded(key.need) && isCertain(key.need)) {
          needed.emplace_back(each);
        }
      }
    }
    std::vector<std::pair<std::string, Origin>> meant;
    for (const Node& member : object) {
      if (!member.origin.fromUser() || holds(known, member.key())) {
        continue;
      }
      const auto sameLetters = std::ranges::find(known, folded(member.key()), folded);
      const auto near = sameLetters != known.end() ? *sameLetters : nearest(member.key(), unused);
      if (!near) {
        continue;
      }
      const bool fatal = holds(needed, *near);
      findings_
          .add(fatal ? RuleId("missing-key") : RuleId("misspelt-key"), {member.origin.key()},
               formatted("the engine ignores {}{}", inQuotes(member.key()),
                         fatal ? formatted(", and needs {}", *near) : ""))
          .help(formatted("did you mean {}?", *near));
      meant.emplace_back(*near, member.origin.key());
    }
    Strings names;
    for (const auto& [name, origin] : meant) {
      // Whatever follows from the value that the engine takes instead is this key's fault.
      if (Node* stock = object.find(name)) {
        const Origin& misspelling = origin;
        stock->visit([&](Node& each) {
          if (!each.origin.fromUser()) {
            each.origin = misspelling;
          }
        });
      } else {
        const bool fallsBack = fallbacks.contains(name) && !holds(needed, name);
        object.set(name,
                   fallsBack ? Node(fallbacks[name], origin) : Node(Node::Kind::Unknown, origin));
      }
      names.push_back(name);
    }
    return names;
  }

  const Deployment& deployment_;
  Findings& findings_;
};

}  // namespace

const Node& lookUp(const Node& tree, std::string_view pointer) {
  if (pointer.empty() || !tree.present() || tree.isUnknown()) {
    return tree;
  }
  const std::size_t end = std::min(pointer.find('/', 1), pointer.size());
  return lookUp(tree.at(pointer.substr(0, end)), pointer.substr(end));
}

void checkKeys(Node& object, Keys keys, std::string_view name, const Deployment& deployment,
               Findings& findings) {
  if (object.isObject()) {
    KeyChecker(deployment, findings).object(object, keys, name);
  } else if (object.present() && !object.isUnknown()) {
    findings.add("key-type", {object},
                 formatted("{} must be an object, not {}", name, shown(object)));
  }
}

void checkExports(Node& variables, bool dollarExpands, Findings& findings) {
  for (Node& variable : variables) {
    const std::string& text = variable.text();
    const auto report = [&](std::string_view problem) -> Finding& {
      return findings.add("env-value", {variable},
                          formatted("{} {}", inQuotes(variable.key()), problem));
    };
    if (variable.isUnknown()) {
      continue;
    }
    if (!isVariableName(variable.key())) {
      findings.add(
          "env-value", {variable.origin.key()},
          formatted(
              "{} is not a variable name, and the deploy script would paste it into a shell script",
              inQuotes(variable.key())));
    } else if (!variable.isScalar()) {
      report("must be text or a number");
      variable.become(Node(Node::Kind::Unknown, variable.origin));
    } else if (variable.boolean()) {
      report(formatted("is exported as {}, which few programs read as a switch",
                       variable.isTrue() ? "True" : "False"))
          .warningIf(true)
          .help(formatted("write {} or \"{}\"", variable.isTrue() ? 1 : 0, variable.isTrue()));
    } else if (text.find_first_of("\n\r\t") != std::string::npos) {
      report(
          "holds a line end or a tab, which the deploy script turns into a backslash and a letter");
    } else if (dollarExpands && contains(text, "$")) {
      report(
          "holds a $, which the pod's shell will expand; the deploy script has no way to quote it")
          .warningIf(!contains(text, "$(") && !contains(text, "$["));
    }
  }
}

}  // namespace moeconf
