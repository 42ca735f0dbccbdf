#include "runtimes/vllm/flag_json.hpp"

#include "document/json.hpp"
#include "document/pasted_finder.hpp"
#include "runtimes/vllm/flags.hpp"

namespace moeconf::vllm {
namespace {

constexpr const char* kJsonQuotingHelp = "put the JSON in single quotes, with double quotes inside";

/// Where a value's text stands in its file. Nothing if quoting or a variable has changed it.
std::optional<std::size_t> verbatimOffset(const Node& value) {
  // A quote, or `--flag='`.
  constexpr std::size_t kLongestLead = 64;

  const Origin& origin = value.origin;
  if (!origin.source || origin.offset >= origin.source->text().size()) {
    return std::nullopt;
  }

  const std::string_view file = origin.source->text();
  const std::size_t lead =
      file.substr(origin.offset, kLongestLead + value.text().size()).find(value.text());
  if (lead == std::string_view::npos) {
    return std::nullopt;
  }
  return origin.offset + lead;
}

/// Gives each member its own place in the file. Otherwise two mistakes in one flag would count as
/// one.
void locateMembers(Node& tree, const Node& holder) {
  const auto start = verbatimOffset(holder);
  if (!start) {
    return;
  }

  const std::string& json = holder.text();
  std::size_t at = 0;
  tree.visit([&](Node& member) {
    if (member.key().empty()) {
      return;
    }
    const std::string quotedKey = formatted("\"{}\"", member.key());
    at = json.find(quotedKey, at);
    if (at == std::string::npos) {
      return;
    }

    member.origin.keyOffset = static_cast<std::uint32_t>(*start + at);
    at = std::min(json.find_first_not_of(": \t\n", at + quotedKey.size()), json.size());
    member.origin.offset = static_cast<std::uint32_t>(*start + at);
  });
}

/// Points at the first pasted character, if that is what breaks the JSON. Returns false if not.
bool reportPastedInJson(const Node& value, std::string_view flag, Findings& findings) {
  const Pastes pastes = pastesInJson(value.text());
  const auto isCertain = [](const Paste& each) { return each.harm != Paste::Harm::Possible; };
  const auto paste = std::ranges::find_if(pastes, isCertain);
  if (paste == pastes.end()) {
    return false;
  }

  Origin place = value.origin;
  if (const auto start = verbatimOffset(value); start && place.source->isFile()) {
    place.offset = static_cast<std::uint32_t>(*start + paste->offset);
  }
  findings
      .add("flag-value", {place},
           formatted("--{} needs JSON, but has {}", flag, described(paste->character)))
      .help(pasteHelp(*paste));
  return true;
}

void reportBrokenJson(Node& value, std::string_view flag, std::string_view wanted,
                      const std::string& failure, Findings& findings) {
  if (!reportPastedInJson(value, flag, findings)) {
    findings
        .add("flag-value", {value},
             formatted("--{} needs {}{}", flag, wanted, failure.empty() ? "" : ": " + failure))
        .help(kJsonQuotingHelp);
  }
  value.become(Node(Node::Kind::Unknown, value.origin));
}

/// The text stays as it is, because a list among the flags stands for several words.
void checkJsonList(Node& value, std::string_view flag, Findings& findings) {
  std::string failure;
  if (!parseJsonText(value, failure).present()) {
    reportBrokenJson(value, flag, "a JSON list", failure, findings);
  }
}

/// The script's text from where the value starts, which may be after `--flag=`.
std::string_view spellingOf(const ShellWord& word) {
  const SourcePtr& source = word.origin.source;
  if (!source || !source->isFile() || word.isVerbatim) {
    return {};
  }

  std::string_view text = std::string_view(source->text()).substr(word.origin.offset);
  if (text.starts_with('-')) {
    text.remove_prefix(std::min(text.find_first_of("= \n"), text.size() - 1) + 1);
  }
  return text;
}

/// For a word that starts with a brace: whether a comma follows outside quotes.
bool hasUnquotedComma(std::string_view spelling) {
  for (std::size_t i = 0; i < spelling.size() && !isSpace(spelling[i]); ++i) {
    if (spelling[i] == ',') {
      return true;
    }
    if (spelling[i] == '\\') {
      ++i;
    } else if (spelling[i] == '\'' || spelling[i] == '"') {
      i = std::min(spelling.find(spelling[i], i + 1), spelling.size());
    }
  }
  return false;
}

/// A hole that stands for a whole value gets quotes.
std::string withHolesAsStrings(std::string_view json) {
  std::string text;
  bool isInString = false;

  for (const shell::Segment& segment : shell::segmentsOf(json)) {
    const std::string_view quote = segment.hole && !isInString ? "\"" : "";
    text.append(quote).append(segment.text).append(quote);

    for (std::size_t at = 0; at < segment.text.size(); ++at) {
      isInString = isInString != (segment.text[at] == '"');
      at += segment.text[at] == '\\' ? 1U : 0U;
    }
  }
  return text;
}

}  // namespace

Node partlyKnownJson(const ShellWord& word) {
  if (!trim(word.partlyKnown).starts_with('{')) {
    return {};
  }

  std::string failure;
  const Node holder(withHolesAsStrings(word.partlyKnown), word.origin);
  Node tree = parseJsonText(holder, failure);

  // Each member needs a place of its own, although the text differs from the script's.
  const std::string_view written = std::string_view(word.origin.source->text())
                                       .substr(word.origin.offset, 2 * holder.text().size());
  std::size_t at = 0;
  bool hasUnknownKey = false;

  tree.visit([&](Node& member) {
    hasUnknownKey = hasUnknownKey || shell::hasHole(member.key());
    if (const std::size_t found = written.find(member.key(), at); found != std::string_view::npos) {
      at = found;
      member.origin = Origin::in(word.origin.source, word.origin.offset + found);
    }
    if (shell::hasHole(member.text())) {
      member.become(Node::unknown(shell::asWritten(member.text()), member.origin));
    }
  });
  return tree.isObject() && !hasUnknownKey ? tree : Node();
}

void parseJsonValue(Node& value, std::string_view flag, Findings& findings) {
  // vLLM takes this word for "not set".
  if (!value.isScalar() || value.boolean() || value.text() == "None") {
    return;
  }
  if (takesJsonList(flag)) {
    checkJsonList(value, flag, findings);
    return;
  }

  // Some flags take JSON or a word.
  const std::string_view text = trim(value.text());
  const bool opensObject = text.starts_with('{') && formOfFlag(flag) == FlagForm::Json;
  const bool mustBeJson = opensObject || takesJsonObject(flag);
  if (!mustBeJson && !text.starts_with("{\"")) {
    return;
  }

  std::string failure;
  Node tree = parseJsonText(value, failure);
  if (tree.isObject()) {
    // A hidden character in a key leaves the JSON valid.
    reportPastedInJson(value, flag, findings);
    locateMembers(tree, value);
    value.become(std::move(tree));
  } else if (mustBeJson) {
    reportBrokenJson(value, flag, "a JSON object", failure, findings);
  }
}

bool isJsonChangedByShell(const ShellWord& word) {
  constexpr std::string_view kNestedQuote = "\"{\"";

  const std::string_view spelling = spellingOf(word);
  if (spelling.starts_with(kNestedQuote)) {
    const std::string_view key = spelling.substr(kNestedQuote.size());
    return !key.empty() && isLetter(key.front());
  }
  if (spelling.starts_with("{\"")) {
    return !spelling.starts_with("{\"\\");
  }
  return spelling.starts_with('{') && hasUnquotedComma(spelling);
}

void reportJsonChangedByShell(const Origin& value, std::string_view flag, Findings& findings) {
  findings
      .add("flag-value", {value},
           formatted("--{} gets no JSON, because the shell removes the quotes of this value or "
                     "splits it into several words",
                     flag))
      .help(formatted("{}; a variable that holds it needs double quotes", kJsonQuotingHelp));
}

}  // namespace moeconf::vllm
