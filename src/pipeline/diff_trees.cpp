#include "pipeline/diff_trees.hpp"

#include <set>

#include "document/launch_value.hpp"
#include "pipeline/meaning.hpp"

namespace moeconf {
namespace {

using Reason = Uncompared::Reason;

/// A script's `$NAME` is a spec's `{fromEnv: NAME}`.
std::optional<LaunchValue> formOf(const Node& value) {
  if (const std::optional<std::string> variable = value.inheritedVariable()) {
    return FromEnv{*variable};
  }
  return launchValueOf(value);
}

bool isForm(const Node& value) {
  return formOf(value).has_value();
}

/// True for a value that only the start of a server tells, and that does not say where it is from.
bool isUntold(const Node& value) {
  return value.isUnknown() && !isForm(value);
}

bool hasOnlyUntoldValues(const Node& value) {
  if (value.isObject() && value.size() > 0) {
    return std::ranges::all_of(value, hasOnlyUntoldValues);
  }
  return isUntold(value);
}

bool namesItsSource(const Node& value) {
  const std::optional<LaunchValue> form = formOf(value);
  return form && !std::holds_alternative<Extension>(*form);
}

Node asSpecSpellsIt(const Node& value) {
  if (const std::optional<LaunchValue> form = formOf(value)) {
    return launchNode(*form, value.origin);
  }
  return value;
}

bool isPlainMap(const Node& value) {
  return value.isObject() && !isForm(value);
}

bool hasOpenItem(const Node& list) {
  const auto isOpen = [](const Node& item) { return item.isUnknown() || isForm(item); };
  return list.isArray() && std::ranges::any_of(list, isOpen);
}

Reason reasonForUnknown(const Node& value) {
  if (isNotInFiles(value)) {
    return Reason::NotInFiles;
  }
  return isNotGiven(value) ? Reason::NotGiven : Reason::UnknownValue;
}

class MeaningComparer {
 public:
  Difference compareRoots(const Node& before, const Node& after) && {
    compare(before, after);
    return std::move(difference_);
  }

 private:
  void compare(const Node& from, const Node& to) {
    if (isUntold(from) || isUntold(to)) {
      noteUntold(from, to);
    } else if (isForm(from) || isForm(to)) {
      compareForms(from, to);
    } else if (goesByMember(from, to) || goesByMember(to, from)) {
      compareMembers(from, to);
    } else if (from.isArray() && to.isArray()) {
      compareLists(from, to);
    } else if (!equal(from, to)) {
      addChange(from, to);
    }
  }

  /// A map that only one side has is one change, unless nothing in it is known.
  static bool goesByMember(const Node& one, const Node& other) {
    return isPlainMap(one) && (isPlainMap(other) || (!other.present() && hasOnlyUntoldValues(one)));
  }

  void compareMembers(const Node& from, const Node& to) {
    for (const Node& member : from) {
      compareAt(member.key(), member, to[member.key()]);
    }
    for (const Node& member : to) {
      if (!from[member.key()].present()) {
        compareAt(member.key(), {}, member);
      }
    }
  }

  void compareLists(const Node& from, const Node& to) {
    const bool isOpen = hasOpenItem(from) || hasOpenItem(to);
    if (from.size() == to.size() && (isOpen || from.item(0).isObject())) {
      for (std::size_t index = 0; index < from.size(); ++index) {
        compareAt(std::to_string(index), from.item(index), to.item(index));
      }
    } else if (std::ranges::any_of(from, isUntold) || std::ranges::any_of(to, isUntold)) {
      // An unknown word may stand for any number of items.
      addUncompared(Reason::UnknownValue, from.origin);
    } else if (!equal(from, to)) {
      addChange(from, to);
    }
  }

  /// A reference may well stand for the very value that the other side writes out.
  void compareForms(const Node& from, const Node& to) {
    const bool bothAreSet = from.present() && to.present();
    const bool oneIsWrittenOut = !isForm(from) || !isForm(to);
    if (bothAreSet && oneIsWrittenOut && (namesItsSource(from) || namesItsSource(to))) {
      addUncompared(Reason::UnknownValue, namesItsSource(from) ? from.origin : to.origin);
    } else if (formOf(from) != formOf(to)) {
      addChange(asSpecSpellsIt(from), asSpecSpellsIt(to));
    }
  }

  void compareAt(const std::string& key, const Node& from, const Node& to) {
    keys_.push_back(key);
    compare(from, to);
    keys_.pop_back();
  }

  void noteUntold(const Node& from, const Node& to) {
    const auto tellsNothing = [](const Node& value) {
      return !value.present() || isNotInFiles(value);
    };
    if (tellsNothing(from) && tellsNothing(to)) {
      return;
    }

    const bool blamesFrom = isUntold(from) && !(isNotInFiles(from) && isUntold(to));
    const Node& untold = blamesFrom ? from : to;
    addUncompared(reasonForUnknown(untold), untold.origin);
  }

  void addChange(const Node& from, const Node& to) {
    difference_.changes.push_back(
        {.path = join(keys_, "."), .keys = keys_, .from = from, .to = to});
  }

  /// What is not known of one host is rarely known of the others, so it is named once for all.
  void addUncompared(Reason reason, const Origin& origin) {
    Strings keys = keys_;
    if (keys.size() > 2 && keys.front() == "hosts") {
      keys[1] = "*";
    }

    std::string path = join(keys, ".");
    if (uncomparedPaths_.insert(path).second) {
      difference_.uncompared.push_back({std::move(path), reason, origin});
    }
  }

  Difference difference_;
  /// The keys and indices from the root to the values that are being compared.
  Strings keys_;
  std::set<std::string> uncomparedPaths_;
};

}  // namespace

Difference compareMeanings(const Node& before, const Node& after) {
  return MeaningComparer().compareRoots(before, after);
}

}  // namespace moeconf
