#include "spec/normalise.hpp"

#include "spec/launch_forms.hpp"
#include "spec/open_maps.hpp"
#include "spec/scalars.hpp"
#include "spec/unknown_key.hpp"

namespace moeconf {
namespace {

/// Suggestions are slow, and a file with more unknown keys than this is not a spec at all.
constexpr int kMostUnknownKeys = 250;

constexpr std::string_view kWantedMap = "a map of keys and values";

/// The section that a single value is short for: `model: ID` is `model: {id: ID}`.
Node sectionWithOnly(std::string_view key, const Node& value) {
  return Node::object({{key, value}}).stamped(value.origin);
}

/// In the functions of this class, `name` is a key's full path, for messages.
class Normaliser {
 public:
  Normaliser(Findings& findings, FileKind kind) : findings_(findings), kind_(kind) {}

  Node section(const Node& given, Fields fields, const std::string& prefix) {
    Node result(Node::Kind::Object, given.origin);
    std::vector<std::pair<std::string, Origin>> misspeltKeys;

    for (const Node& member : given) {
      if (const Field* field = findField(fields, member.key())) {
        addMember(result, member, *field, prefix + std::string(field->name));
      } else if (const auto meant = unknownKey(member, fields, prefix)) {
        misspeltKeys.emplace_back(*meant, member.origin);
      }
    }

    // The key that was meant must not be reported as missing too.
    for (const auto& [meant, origin] : misspeltKeys) {
      if (!result[meant].present()) {
        result.set(meant, unknownAt(origin));
      }
    }
    return result;
  }

 private:
  void addMember(Node& result, const Node& member, const Field& field, const std::string& name) {
    if (const Node& first = result[field.name]; first.present()) {
      findings_
          .add("duplicate-key", {member.origin.key()},
               formatted("{} is {} again; the first is at {}", inQuotes(member.key()), name,
                         first.origin.key().describe()))
          .help("keep one");
      return;
    }
    result.set(field.name, value(member, field, name));
  }

  /// Returns the key that was probably meant.
  std::optional<std::string> unknownKey(const Node& member, Fields fields,
                                        const std::string& prefix) {
    const bool isTopLevel = prefix.empty();
    const bool isForOtherTools = isExtensionKey(member.key()) || member.key() == "$schema";
    if (isTopLevel && isForOtherTools) {
      return std::nullopt;
    }

    ++unknownKeys_;
    if (unknownKeys_ > kMostUnknownKeys) {
      return std::nullopt;
    }
    return reportUnknownKey(member, fields, prefix, findings_);
  }

  Node value(const Node& given, const Field& field, const std::string& name) {
    const ValueForm form = formOf(field.type);
    if (given.isBlank()) {
      // `mixed:` with nothing under it is an empty map.
      return form == ValueForm::Map ? Node(Node::Kind::Object, given.origin)
                                    : blankValue(given, name, findings_);
    }
    if (given.isNull() || given.isUnknown()) {
      return given;
    }

    if (form == ValueForm::Map) {
      return map(given, field, name);
    }
    if (form == ValueForm::List) {
      return field.hasChildren() ? sectionList(given, field, name) : scalarList(given, field, name);
    }

    const bool mayBeTable = field.type == FieldType::CountByNodes && kind_ == FileKind::Presets;
    if (mayBeTable && given.isObject()) {
      return countsByNodes(given, field, name);
    }
    return typedScalar(given, field, name, findings_);
  }

  Node map(const Node& given, const Field& field, const std::string& name) {
    if (field.type == FieldType::Mounts) {
      return normaliseMounts(given, findings_);
    }
    if (!given.isObject()) {
      return shortFormOfMap(given, field, name);
    }

    switch (field.type) {
      case FieldType::Env:
        return completeIfOnlyLayer(normaliseEnv(given, name, findings_), name);
      case FieldType::Options:
        return completeIfOnlyLayer(normaliseOptions(given, name, findings_), name);
      case FieldType::TextMap:
        return normaliseTextMap(given, name, findings_);
      case FieldType::Patch:
        return normalisePatch(given, findings_);
      default:
        return children(given, field, name);
    }
  }

  /// A spec's forms are checked once its layers are merged. A preset has no other layer.
  Node completeIfOnlyLayer(Node values, const std::string& name) {
    if (kind_ == FileKind::Presets) {
      completeForms(values, name, findings_);
    }
    return values;
  }

  Node children(const Node& given, const Field& field, const std::string& name) {
    return section(given, field.children(), name + ".");
  }

  /// Reads a value that stands where a map is usual.
  Node shortFormOfMap(const Node& given, const Field& field, const std::string& name) {
    if (field.type == FieldType::SectionOrOff) {
      if (const auto on = parseSwitch(given.text())) {
        return {*on, given.origin};
      }
    }

    // Text with a colon is more likely a member that lacks the space after its key.
    const bool mayBeId = given.isString() && !contains(given.text(), ":");
    if (field.type == FieldType::ModelSection && mayBeId) {
      return children(sectionWithOnly("id", given), field, name);
    }
    return wrongShape(given, name, kWantedMap, findings_);
  }

  Node scalarList(const Node& given, const Field& field, const std::string& name) {
    Node items(Node::Kind::Array, given.origin);
    if (given.isArray()) {
      for (const Node& item : given) {
        items.push(typedScalar(item, field, "an item of " + name, findings_));
      }
    } else if (given.isScalar() && field.type == FieldType::TextList) {
      for (const std::string_view word : split(given.text(), ", ")) {
        items.push(typedScalar(Node(word, given.origin), field, name, findings_));
      }
    } else {
      items.push(typedScalar(given, field, name, findings_));
    }
    return items;
  }

  Node sectionList(const Node& given, const Field& field, const std::string& name) {
    const bool namesInventory = field.type == FieldType::HostList && given.isScalar();
    if (namesInventory) {
      return typedScalar(given, {.type = FieldType::LocalPath}, name, findings_);
    }
    if (!given.isArray()) {
      return wrongShape(given, name, "a list", findings_);
    }

    Node items(Node::Kind::Array, given.origin);
    for (const Node& item : given) {
      items.push(sectionItem(item, field, name));
    }
    return items;
  }

  Node sectionItem(const Node& item, const Field& field, const std::string& name) {
    if (item.isObject()) {
      return children(item, field, name);
    }
    if (field.type == FieldType::HostList && item.isScalar()) {
      return children(sectionWithOnly("address", item), field, name);
    }
    return wrongShape(item, "an item of " + name, kWantedMap, findings_);
  }

  Node countsByNodes(const Node& given, const Field& field, const std::string& name) {
    if (given.size() == 0) {
      return blankValue(given, name, findings_);
    }

    const Field& keyField = *findField(roleFields(), "nodesPerInstance");
    Node counts(Node::Kind::Object, given.origin);
    for (const Node& row : given) {
      const Node key(row.key(), row.origin.key());
      const Node nodes = typedScalar(key, keyField, "a key of " + name, findings_);
      if (!nodes.isUnknown()) {
        counts.set(nodes.text(), typedScalar(row, field, name, findings_));
      }
    }
    return counts;
  }

  Findings& findings_;
  FileKind kind_;
  int unknownKeys_ = 0;
};

}  // namespace

Node normalise(const Node& section, Fields fields, const std::string& prefix, Findings& findings,
               FileKind kind) {
  return Normaliser(findings, kind).section(section, fields, prefix);
}

bool checkFormatVersion(const Node& root, Int newest, Findings& findings) {
  const auto isVersion = [](const Node& member) { return folded(member.key()) == "version"; };
  const auto version = std::ranges::find_if(root, isVersion);
  if (version == root.end()) {
    return true;
  }

  // `normalise` reports a version that is not a number.
  const auto number = parseInteger(trim(version->text()));
  if (!number || *number <= newest) {
    return true;
  }

  findings
      .add("spec-version", {*version},
           formatted("this file has format version {}, and this moeconf reads up to version {}",
                     version->text(), newest))
      .help("use a newer moeconf");
  return false;
}

}  // namespace moeconf
