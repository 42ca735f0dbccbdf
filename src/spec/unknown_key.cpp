#include "spec/unknown_key.hpp"

#include "spec/fields.hpp"

namespace moeconf {
namespace {

/// In a file that may hold passwords, a key with unusual characters may be a part of one.
bool mayBePassword(const Node& member) {
  const SourcePtr& source = member.origin.source;
  return source && source->mayHoldPasswords() && !madeOf(member.key(), "_-.");
}

/// Advice for a key that is not misspelt, but stands in the wrong place.
std::optional<std::string> adviceOnPlace(const Node& member, Fields fields,
                                         const std::string& prefix) {
  // YAML reads `{maxSeqLen: 18,000}` as two members.
  if (member.isNull() && allDigits(member.key())) {
    return "a comma ends a value between { and }; write numbers without one, as in 18000";
  }

  // The helps and the manual name a key by such a path.
  const auto path = split(member.key(), ".");
  if (path.size() > 1 && findField(fields, path.front()) != nullptr && !mayBePassword(member)) {
    const std::string opening = join({path.begin(), path.end()}, ": {");
    return formatted("in a file, write it nested: {}: ...{}", opening,
                     std::string(path.size() - 1, '}'));
  }

  for (const Field& section : fields) {
    if (!section.hasChildren()) {
      continue;
    }
    if (const Field* inner = findField(section.children(), member.key())) {
      return formatted("{} belongs under a section, as in {}{}.{}", inner->name, prefix,
                       section.name, inner->name);
    }
  }

  if (prefix.empty()) {
    return std::nullopt;
  }
  if (const Field* outer = findField(specFields(), member.key())) {
    return formatted("{} belongs at the top level; check the indentation", outer->name);
  }
  return std::nullopt;
}

}  // namespace

bool isExtensionKey(std::string_view key) {
  return key.starts_with("x-");
}

std::optional<std::string> reportUnknownKey(const Node& member, Fields fields,
                                            const std::string& prefix, Findings& findings) {
  const std::string& key = member.key();
  std::string message = "unknown key";
  if (!mayBePassword(member)) {
    message += " " + inQuotes(prefix + key);
  }
  Finding& finding = findings.add("unknown-key", {member.origin.key()}, std::move(message));

  if (const auto advice = adviceOnPlace(member, fields, prefix)) {
    finding.help(*advice);
    return std::nullopt;
  }

  const Strings names = fieldNames(fields);
  if (contains(key, ":")) {
    finding.help("is a space missing after the colon?");
  } else {
    finding.help(suggestion(key, names));
  }
  return nearest(key, names);
}

}  // namespace moeconf
