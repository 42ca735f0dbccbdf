// Walks a tree beside its table of keys, and reports missing and misspelt keys.
#include "rules/keys.hpp"

#include "rules/key_values.hpp"

namespace moeconf {
namespace {

/// Whether the deployment's release needs a key.
enum class Necessity { NotNeeded, PossiblyNeeded, Needed };

/// The release whose checks apply.
struct CheckedRelease {
  const RuntimeTraits& runtime;
  std::optional<Version> version;

  Presence has(const Key& key) const {
    if (key.option == nullptr) {
      return Presence::Present;
    }
    return key.option->releases().has(version.value_or(kMainBranch));
  }

  /// Only a runtime with a format change has `Recent` and `Older` keys in its tables.
  const FormatChange& formatChange() const { return runtime.formatChange.value(); }
  bool isBefore(Version release) const { return version && *version < release; }
};

Necessity necessityOfRecentKey(const CheckedRelease& release) {
  const FormatChange& change = release.formatChange();
  if (release.isBefore(change.newKeysMayBeNeededSince)) {
    return Necessity::NotNeeded;
  }
  return release.version >= change.release ? Necessity::Needed : Necessity::PossiblyNeeded;
}

Necessity necessityOf(Need need, const CheckedRelease& release) {
  switch (need) {
    case Need::Optional:
      break;
    case Need::Required:
      return Necessity::Needed;
    case Need::Recent:
      return necessityOfRecentKey(release);
    case Need::Older:
      return release.isBefore(release.formatChange().release) ? Necessity::Needed
                                                              : Necessity::NotNeeded;
  }
  return Necessity::NotNeeded;
}

bool conditionHolds(const KeyCondition& condition, const Node& object) {
  return object[condition.key].boolean().value_or(condition.fallback) == condition.wanted;
}

bool isWrittenByUser(const Node& member) {
  return member.origin.fromUser();
}

/// A key of the table that an object lacks.
struct AbsentKey {
  std::string_view name;
  Need need;
};
using AbsentKeys = std::vector<AbsentKey>;

/// A key that the user wrote, and that is probably a misspelling of a key in the table.
struct Misspelling {
  std::string intended;
  /// The place of the key as it was written.
  Origin origin;
  /// What the engine uses in place of the intended key, if it starts without it.
  std::optional<Int> fallback;
};

/// The keys of a table, as candidates for what a misspelt key of one object was meant to be.
class SpellingCandidates {
 public:
  SpellingCandidates(const Node& object, Keys keys) {
    for (const Key& key : keys) {
      if (key.isIgnored) {
        continue;
      }
      for (const std::string_view name : split(key.names, " ")) {
        names_.emplace_back(name);
        rows_.push_back(&key);
        if (!isWrittenByUser(object[name])) {
          unwritten_.emplace_back(name);
        }
      }
    }
  }

  /// Returns nothing if `written` is in the table, or is not close to any key in it.
  std::optional<std::string> intendedKey(const std::string& written) const {
    if (holds(names_, written)) {
      return std::nullopt;
    }

    const auto sameLetters = std::ranges::find(names_, folded(written), folded);
    if (sameLetters != names_.end()) {
      return *sameLetters;
    }
    return nearest(written, unwritten_);
  }

  /// `name` must be in the table.
  const Key& rowOf(const std::string& name) const {
    const auto index = std::ranges::find(names_, name) - names_.begin();
    return *rows_.at(static_cast<std::size_t>(index));
  }

 private:
  Strings names_;
  /// The row of each of `names_`.
  std::vector<const Key*> rows_;
  Strings unwritten_;
};

/// The engine ignores a misspelt key and uses another value. This gives that value the origin of
/// the misspelt key, so that other rules treat its effects as the same mistake.
void blameMisspelling(Node& object, const Misspelling& misspelling) {
  const Origin& origin = misspelling.origin;

  if (Node* valueUsed = object.find(misspelling.intended)) {
    valueUsed->visit([&](Node& part) {
      if (!isWrittenByUser(part)) {
        part.origin = origin;
      }
    });
  } else if (misspelling.fallback) {
    object.set(misspelling.intended, Node(*misspelling.fallback, origin));
  } else {
    object.set(misspelling.intended, Node(Node::Kind::Unknown, origin));
  }
}

class KeyChecker {
 public:
  KeyChecker(CheckedRelease release, Findings& findings) : release_(release), findings_(findings) {}

  void checkObject(Node& object, Keys keys, std::string_view objectName) {
    Members members = checkMembers(object, keys);

    // The search for misspellings is slow, so it runs only if the user wrote an unknown key.
    if (members.knownAndWritten < std::ranges::count_if(object, isWrittenByUser)) {
      for (const Misspelling& misspelling : misspeltKey(object, keys)) {
        blameMisspelling(object, misspelling);
        std::erase_if(members.absent,
                      [&](const AbsentKey& key) { return key.name == misspelling.intended; });
      }
    }

    missingKey(object, objectName, members.absent);
    for (const AbsentKey& key : members.absent) {
      if (key.need == Need::Required) {
        object.set(key.name, Node(Node::Kind::Unknown, Origin::engineDefault()));
      }
    }
  }

 private:
  struct Members {
    /// The keys of the table that the user wrote.
    std::ptrdiff_t knownAndWritten = 0;
    /// Without the optional keys.
    AbsentKeys absent;
  };

  Members checkMembers(Node& object, Keys keys) {
    Members members;
    for (const Key& key : keys) {
      if (release_.has(key) == Presence::Absent) {
        continue;
      }

      for (std::string_view names = key.names; !names.empty();) {
        const std::string_view name = takeWord(names);
        if (Node* member = object.find(name)) {
          checkValue(*member, key, isInDoubt(key, object));
          members.knownAndWritten += isWrittenByUser(*member) && !key.isIgnored ? 1 : 0;
        } else if (key.need != Need::Optional) {
          members.absent.push_back({name, key.need});
        }
      }
    }
    return members;
  }

  /// Whether the engine may start with a bad value for this key.
  bool isInDoubt(const Key& key, const Node& object) const {
    const bool isUntested = key.condition && !conditionHolds(*key.condition, object);
    return key.isLenient || isUntested || release_.has(key) == Presence::InDoubt;
  }

  void checkValue(Node& value, const Key& key, bool inDoubt) {
    if (value.isUnknown() || (key.also.null && value.isNull())) {
      return;
    }
    if (key.also.quoted) {
      unquote(value, key.type);
    }
    if (!checkKeyValue(value, key, inDoubt, findings_)) {
      markRefused(value);
      return;
    }

    if (key.type == KeyType::Object && key.children.count > 0) {
      checkObject(value, key.children, value.key());
    } else if (key.type == KeyType::ObjectList) {
      checkObjectList(value, key.children, inDoubt);
    } else if (key.type == KeyType::StringList) {
      checkStringList(value, inDoubt);
    }
  }

  void checkObjectList(Node& list, Keys keys, bool inDoubt) {
    for (Node& entry : list) {
      if (entry.isObject()) {
        checkObject(entry, keys, formatted("this entry of {}", list.key()));
      } else if (!entry.isUnknown()) {
        refuseEntry(entry, list, "an object", inDoubt);
      }
    }
  }

  void checkStringList(Node& list, bool inDoubt) {
    for (Node& entry : list) {
      if (!entry.isString() && !entry.isUnknown()) {
        refuseEntry(entry, list, "text", inDoubt);
      }
    }
  }

  void refuseEntry(Node& entry, const Node& list, std::string_view wanted, bool inDoubt) {
    findings_
        .add("key-type", {entry},
             formatted("each entry of {} must be {}, not {}", list.key(), wanted, shown(entry)))
        .warningIf(inDoubt);
    markRefused(entry);
  }

  // misspelt-key

  /// Returns the misspellings that it reported.
  std::vector<Misspelling> misspeltKey(const Node& object, Keys keys) {
    const SpellingCandidates candidates(object, keys);

    std::vector<Misspelling> misspellings;
    for (const Node& member : object) {
      if (!isWrittenByUser(member)) {
        continue;
      }
      if (const auto intended = candidates.intendedKey(member.key())) {
        misspellings.push_back(
            reportMisspelling(object, member, *intended, candidates.rowOf(*intended)));
      }
    }
    return misspellings;
  }

  /// If the engine needs the intended key, the mistake is reported as `missing-key`.
  Misspelling reportMisspelling(const Node& object, const Node& member, const std::string& intended,
                                const Key& row) {
    const Origin origin = member.origin.key();
    const std::string ignored = formatted("the engine ignores {}", inQuotes(member.key()));
    const std::string help = formatted("did you mean {}?", intended);

    const bool lacksNeededKey =
        !object[intended].present() && necessityOf(row.need, release_) == Necessity::Needed;
    if (lacksNeededKey) {
      findings_.add("missing-key", {origin}, formatted("{}, and needs {}", ignored, intended))
          .help(help);
      return {.intended = intended, .origin = origin};
    }

    findings_.add("misspelt-key", {origin}, ignored).help(help);
    return {.intended = intended, .origin = origin, .fallback = row.fallback};
  }

  // missing-key

  void missingKey(const Node& object, std::string_view objectName, const AbsentKeys& absent) {
    const auto report = [&](const Strings& names) -> Finding& {
      return findings_.add("missing-key", {object.origin.key()},
                           formatted("{} lacks {}", objectName, listed(names, "and")));
    };

    if (const Strings names = namesWith(Necessity::Needed, absent); !names.empty()) {
      report(names).help("add the missing keys");
    }
    if (const Strings names = namesWith(Necessity::PossiblyNeeded, absent); !names.empty()) {
      report(names).warningIf(true).help(recentKeysHelp());
    }
  }

  Strings namesWith(Necessity necessity, const AbsentKeys& keys) const {
    Strings names;
    for (const AbsentKey& key : keys) {
      if (necessityOf(key.need, release_) == necessity) {
        names.emplace_back(key.name);
      }
    }
    return names;
  }

  std::string recentKeysHelp() const {
    return formatted("{} {} needs that; give --engine-version for an older release",
                     release_.runtime.title, releaseName(release_.formatChange().release));
  }

  CheckedRelease release_;
  Findings& findings_;
};

}  // namespace

const Node& lookUp(const Node& tree, std::string_view pointer) {
  if (pointer.empty() || !tree.present() || tree.isUnknown()) {
    return tree;
  }

  const std::size_t firstKeyEnd = std::min(pointer.find('/', 1), pointer.size());
  return lookUp(tree.at(pointer.substr(0, firstKeyEnd)), pointer.substr(firstKeyEnd));
}

void checkKeys(Node& object, Keys keys, std::string_view name, const Deployment& deployment,
               Findings& findings) {
  checkKeys(object, keys, name, deployment.runtime(), deployment.version(), findings);
}

void checkKeys(Node& object, Keys keys, std::string_view name, const RuntimeTraits& runtime,
               std::optional<Version> release, Findings& findings) {
  if (object.isObject()) {
    KeyChecker({runtime, release}, findings).checkObject(object, keys, name);
  } else if (object.present() && !object.isUnknown()) {
    findings.add("key-type", {object},
                 formatted("{} must be an object, not {}", name, shown(object)));
  }
}

}  // namespace moeconf
