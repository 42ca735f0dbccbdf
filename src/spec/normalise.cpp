#include "spec/normalise.hpp"

#include "document/unicode.hpp"
#include "document/yaml.hpp"
#include "spec/scalars.hpp"

namespace moeconf {
namespace {

constexpr int kMostUnknownKeys = 250;

bool isSection(const Field& field) {
  return field.children != nullptr;
}

class Normaliser {
 public:
  Normaliser(Findings& findings, FileKind kind) : findings_(findings), kind_(kind) {}

  Node section(const Node& given, Fields fields, const std::string& prefix) {
    Node result(Node::Kind::Object, given.origin);
    std::vector<std::pair<std::string, Origin>> misspelt;
    for (const Node& member : given) {
      const Field* field = findField(fields, member.key());
      if (field == nullptr) {
        // As in Compose files, `x-` keys are the user's own: a home for anchors.
        if (prefix.empty() && (member.key().starts_with("x-") || member.key() == "$schema")) {
          continue;
        }
        // Suggestions are slow, and a file with this many strangers is no spec at all.
        if (++unknownKeys_ > kMostUnknownKeys) {
          continue;
        }
        if (const auto meant = unknownKey(member, fields, prefix)) {
          misspelt.emplace_back(*meant, member.origin);
        }
      } else if (const Node& first = result[field->name]; first.present()) {
        findings_
            .add("duplicate-key", {member.origin.key()},
                 formatted("{} is {}{} again; the first is at {}", inQuotes(member.key()), prefix,
                           field->name, first.origin.key().describe()))
            .help("keep one");
      } else {
        result.set(field->name, value(member, *field, prefix + std::string(field->name)));
      }
    }
    for (const auto& [key, origin] : misspelt) {
      if (!result[key].present()) {
        result.set(key, Node(Node::Kind::Unknown, origin));
      }
    }
    return result;
  }

 private:
  /// Returns the key that was probably meant.
  std::optional<std::string> unknownKey(const Node& member, Fields fields,
                                        const std::string& prefix) {
    const Origin origin = member.origin.key();
    const bool secret =
        origin.source && origin.source->mayHoldPasswords() && !madeOf(member.key(), "_-.");
    Finding& finding =
        findings_.add("unknown-key", {origin},
                      secret ? "unknown key" : "unknown key " + inQuotes(prefix + member.key()));
    if (member.isNull() && allDigits(member.key())) {
      finding.help("a comma ends a value between { and }; write numbers without one, as in 18000");
      return std::nullopt;
    }
    for (const Field& field : fields) {
      const Field* inner = isSection(field) ? findField(field.children(), member.key()) : nullptr;
      if (inner == nullptr) {
        continue;
      }
      finding.help(formatted("{} belongs under a section, as in {}{}.{}", inner->name, prefix,
                             field.name, inner->name));
      return std::nullopt;
    }
    if (const Field* outer = prefix.empty() ? nullptr : findField(specFields(), member.key());
        outer != nullptr) {
      finding.help(formatted("{} belongs at the top level; check the indentation", outer->name));
      return std::nullopt;
    }
    const Strings names = fieldNames(fields);
    finding.help(contains(member.key(), ":") ? "is a space missing after the colon?"
                                             : suggestion(member.key(), names));
    return nearest(member.key(), names);
  }

  Node blank(const Node& given, const std::string& name) {
    findings_.add("invalid-value", {given}, formatted("{} has no value", name))
        .help("give one, or write null to unset it");
    return Node(Node::Kind::Unknown, given.origin);
  }

  Node value(const Node& given, const Field& field, const std::string& name) {
    if (given.isUnknown() || (given.isNull() && !isBlank(given))) {
      return given;
    }
    const bool isMap = field.type >= FieldType::Section && field.type != FieldType::SectionList;
    if (given.isNull()) {
      return isMap ? Node(Node::Kind::Object, given.origin) : blank(given, name);
    }
    switch (field.type) {
      case FieldType::TextList:
      case FieldType::PathList:
      case FieldType::CountList:
        return list(given, field, name);
      case FieldType::CountByNodes:
        return given.isObject() && kind_ == FileKind::Presets
                   ? countsByNodes(given, field, name)
                   : typedScalar(given, field, name, findings_);
      case FieldType::SectionList:
        return sections(given, field, name);
      case FieldType::Mounts:
        return mounts(given, name);
      default:
        return isMap ? map(given, field, name) : typedScalar(given, field, name, findings_);
    }
  }

  Node map(const Node& given, const Field& field, const std::string& name) {
    if (const auto on = parseSwitch(given.text()); on && field.type == FieldType::SectionOrOff) {
      return {*on, given.origin};
    }
    // `model: deepseek-r1` can mean only one thing.
    if (given.isString() && name == "model" && !contains(given.text(), ":")) {
      return section(Node::object({{"id", given}}).stamped(given.origin), field.children(),
                     name + ".");
    }
    if (!given.isObject()) {
      return wrongShape(given, name, "a map of keys and values", findings_);
    }
    if (isSection(field)) {
      return section(given, field.children(), name + ".");
    }
    if (field.type == FieldType::Env) {
      return env(given, name);
    }
    return field.type == FieldType::Patch ? patch(given) : passedThrough(given, name);
  }

  Node list(const Node& given, const Field& field, const std::string& name) {
    Node items(Node::Kind::Array, given.origin);
    if (given.isScalar() && field.type == FieldType::TextList) {
      for (const std::string_view part : split(given.text(), ", ")) {
        items.push(typedScalar(Node(part, given.origin), field, name, findings_));
      }
    } else if (given.isArray()) {
      for (const Node& item : given) {
        items.push(typedScalar(item, field, "an item of " + name, findings_));
      }
    } else {
      items.push(typedScalar(given, field, name, findings_));
    }
    return items;
  }

  Node countsByNodes(const Node& given, const Field& field, const std::string& name) {
    Node counts(Node::Kind::Object, given.origin);
    for (const Node& entry : given) {
      const Node nodes =
          typedScalar(Node(entry.key(), entry.origin.key()),
                      *findField(roleFields(), "nodesPerInstance"), "a key of " + name, findings_);
      if (nodes.integer()) {
        counts.set(nodes.text(), typedScalar(entry, field, name, findings_));
      }
    }
    return given.size() > 0 ? counts : blank(given, name);
  }

  Node sections(const Node& given, const Field& field, const std::string& name) {
    const bool areHosts = field.children().data() == hostFields().data();
    if (areHosts && given.isScalar()) {
      return typedScalar(given, {field.name, FieldType::LocalPath}, name, findings_);
    }
    if (!given.isArray()) {
      return wrongShape(given, name, "a list", findings_);
    }
    Node items(Node::Kind::Array, given.origin);
    for (const Node& item : given) {
      if (areHosts && item.isScalar()) {
        items.push(section(Node::object({{"address", item}}).stamped(item.origin), hostFields(),
                           name + "."));
      } else {
        items.push(item.isObject() ? section(item, field.children(), name + ".")
                                   : wrongShape(item, "an item of " + name,
                                                "a map of keys and values", findings_));
      }
    }
    return items;
  }

  /// A map from host path to container path, from a map or from a list of `PATH` or
  /// `HOST:CONTAINER`.
  Node mounts(const Node& given, const std::string& name) {
    Node result(Node::Kind::Object, given.origin);
    const Field path{name, FieldType::HostPath};
    for (const Node& entry : given.isScalar() ? Node::array({given}) : given) {
      Node host = given.isObject() ? Node(entry.key(), entry.origin.key()) : entry;
      Node container = entry;
      if (const std::size_t colon = entry.text().find(':');
          !given.isObject() && colon != std::string::npos) {
        host = Node(entry.text().substr(0, colon), entry.origin);
        container = Node(entry.text().substr(colon + 1), entry.origin);
      }
      host = typedScalar(host, path, "a mount", findings_);
      if (host.isUnknown()) {
        continue;
      }
      result.set(host.text(), container.isNull()
                                  ? container
                                  : typedScalar(container, path, "a mount", findings_));
    }
    return result;
  }

  /// A variable's value is text as it was typed. A number stays one only if it prints back the
  /// same.
  Node env(const Node& given, const std::string& name) {
    Node result(Node::Kind::Object, given.origin);
    for (const Node& entry : given) {
      const std::string place = formatted("{}.{}", name, entry.key());
      if (!isVariableName(entry.key())) {
        findings_
            .add("invalid-value", {entry.origin.key()},
                 formatted("{} is not a variable name", inQuotes(entry.key())))
            .help("use letters, digits and _, and no digit first");
      } else if (entry.isNull() || entry.isUnknown()) {
        result.set(entry.key(), isBlank(entry) ? blank(entry, place) : entry);
      } else if (!entry.isScalar()) {
        wrongShape(entry, place, "a single value", findings_);
      } else if (contains(entry.text(), std::string_view("\0", 1)) || !isUtf8(entry.text())) {
        wrongShape(entry, place, "UTF-8 text without a zero byte", findings_);
      } else {
        const Node number =
            entry.integer() ? Node(*entry.integer()) : Node(entry.number().value_or(0));
        const bool printsBack =
            entry.number() && number.text() == entry.text() && !contains(entry.text(), "e");
        result.set(entry.key(), printsBack ? entry : Node(entry.text(), entry.origin));
      }
    }
    return result;
  }

  /// Engine options have no type that we could go by, so their look decides, and must leave no
  /// doubt.
  Node passedThrough(Node tree, const std::string& name) {
    tree.visit([&](Node& node) {
      if (node.isPlain() && hasLeadingZero(node.text())) {
        findings_
            .add("invalid-value", {node},
                 formatted("{} under {} has a leading zero, so it is ambiguous", shown(node), name))
            .help("remove the zero, or put the value in quotes");
        node.become(Node(Node::Kind::Unknown, node.origin));
      } else if (!isUtf8(node.text()) || contains(node.text(), std::string_view("\0", 1))) {
        node.become(wrongShape(node, name, "UTF-8 text without a zero byte", findings_));
      } else if (isBlank(node) && !node.key().empty()) {
        node.become(blank(node, formatted("{} under {}", inQuotes(node.key()), name)));
      }
    });
    return tree;
  }

  Node patch(const Node& given) {
    Node files = passedThrough(given, "patch");
    files.visit([](Node& node) { node.origin.standing = Standing::Patch; });
    for (Node& file : files) {
      if (!file.isObject() && !file.isNull() && !file.isUnknown()) {
        file.become(wrongShape(file, "patch." + file.key(), "a map from JSON Pointers to values",
                               findings_));
      }
    }
    return files;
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

bool checkFormatVersion(const Node& root, Findings& findings) {
  const auto version =
      std::ranges::find(root, "version", [](const Node& member) { return folded(member.key()); });
  if (version == root.end() || parseInteger(trim(version->text())) <= kSpecVersion) {
    return true;
  }
  findings
      .add("spec-version", {*version},
           formatted("this file has format version {}, and this moeconf reads up to version {}",
                     version->text(), kSpecVersion))
      .help("use a newer moeconf");
  return false;
}

}  // namespace moeconf
