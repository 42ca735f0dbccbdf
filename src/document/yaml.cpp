// Reads YAML as events, because yaml-cpp's own tree keeps duplicate keys, ignores merge keys, drops
// later documents and follows alias cycles.
#include "document/yaml.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include "document/embedded_text.hpp"
#include "document/json.hpp"
#include "document/limits.hpp"
#include "document/parse_errors.hpp"
#include "document/pasted_finder.hpp"
#include "document/reader.hpp"
#include "document/unicode.hpp"
#include "document/yaml_hints.hpp"

namespace moeconf {
namespace {

/// An exception is the only way to stop yaml-cpp from inside a handler. The finding has already
/// been added.
struct StopParsing : std::exception {};

/// What a value counts towards the limits of a document.
struct TreeSize {
  std::size_t values = 1;
  /// The levels of containers; a scalar has none.
  std::size_t depth = 0;
  std::size_t bytes = 0;
};

TreeSize sizeOfTree(const Node& node) {
  TreeSize size;
  size.depth = node.isContainer() ? 1 : 0;
  size.bytes = node.text().size() + node.key().size();

  for (const Node& child : node) {
    const TreeSize childSize = sizeOfTree(child);
    size.values += childSize.values;
    size.depth = std::max(size.depth, childSize.depth + 1);
    size.bytes += childSize.bytes;
  }
  return size;
}

/// A mark can be negative, or lie in the line that `withGuardLine` adds.
Origin originOfMark(const SourcePtr& source, const YAML::Mark& mark) {
  const auto offset = static_cast<std::size_t>(std::max(mark.pos, 0));
  return Origin::in(source, std::min(offset, source->text().size()));
}

enum class Documents { One, Several };

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(const SourcePtr& source, Documents documents, Findings& findings)
      : source_(source), findings_(findings) {
    if (documents == Documents::Several) {
      finished_ = Node::array();
    }
  }

  Node takeRoot() { return std::move(finished_.present() ? finished_ : root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // A closing `---` with nothing after it is harmless. But for a stray comma, yaml-cpp reports
    // empty documents without end.
    constexpr int kMostDocuments = 3;

    documentStart_ = originOf(mark);
    if (++documentCount_ > kMostDocuments) {
      stop("syntax", documentStart_, "unexpected text here");
    }
  }

  void OnDocumentEnd() override {
    if (!finished_.present()) {
      return;
    }

    Node document = std::exchange(root_, {});
    anchors_.clear();
    if (document.present() && !document.isNull()) {
      finished_.push(std::move(document));
      documentCount_ = 0;
    }
  }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (isPastFirstDocument()) {
      return;
    }

    // The mark of a missing value points at the next token, so a blank takes its key's origin.
    const bool followsKey = !open_.empty() && open_.back().key.has_value();
    if (followsKey && !isNullWrittenAt(mark)) {
      addScalar(Node::blank(open_.back().key->origin), anchor);
    } else {
      addScalar(Node(Node::Kind::Null, originOf(mark)), anchor);
    }
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      stop("syntax", originOf(mark), "this alias stands inside the value that it names");
    }

    const Node& value = found->second;
    const TreeSize size = sizeOfTree(value);
    aliasedValues_ += size.values;
    if (aliasedValues_ > kMaxAliasValues) {
      stop("limit", originOf(mark),
           formatted("aliases repeat more than the limit of {} values", kMaxAliasValues));
    }

    checkLimits(size, originOf(mark));
    if (value.isBlank()) {
      // The user wrote the alias, so this key does have a value.
      addToParent(Node(Node::Kind::Null, value.origin));
    } else {
      addToParent(value);
    }
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    // yaml-cpp gives the tag `!` to a quoted scalar, and `?` to a plain one.
    const bool isText = tag == "!" || tag == "tag:yaml.org,2002:str";
    const bool isPlain = tag == "?" || tag.starts_with("tag:yaml.org,2002:");
    const Origin origin = originOf(mark);

    if (!isUtf8(value)) {
      stop("encoding", origin, kNotUtf8Message);
    } else if (isText) {
      addScalar(Node(value, origin), anchor);
    } else if (isPlain) {
      addScalar(Node::plain(value, origin), anchor);
    } else {
      stop("syntax", origin, "YAML tags are not supported; quote a value that starts with '!'");
    }
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    openContainer(Node(Node::Kind::Array, originOf(mark)), anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    openContainer(Node(Node::Kind::Object, originOf(mark)), anchor);
  }

  void OnSequenceEnd() override { closeContainer(); }
  void OnMapEnd() override { closeContainer(); }

 private:
  struct OpenContainer {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    /// The key whose value comes next.
    std::optional<Node> key;
    /// The values of the merge keys (`<<`).
    std::vector<Node> defaults;

    bool expectsKey() const { return node.isObject() && !key; }
  };

  Origin originOf(const YAML::Mark& mark) const { return originOfMark(source_, mark); }

  bool isPastFirstDocument() const { return open_.empty() && root_.present(); }

  bool isNullWrittenAt(const YAML::Mark& mark) const {
    std::string_view rest = std::string_view(source_->text()).substr(originOf(mark).offset);

    // The mark of `&name null` points at the anchor.
    if (rest.starts_with('&')) {
      rest = trim(rest.substr(std::min(rest.find_first_of(" \t\n"), rest.size())));
    }
    return spellsNull(rest.substr(0, rest.find_first_of(" \t\n,]}")));
  }

  [[noreturn]] void stop(RuleId rule, const Origin& origin, std::string message) {
    findings_.add(rule, {origin}, std::move(message));
    throw StopParsing();
  }

  /// Counts a value that is about to be added, and stops if the document may not hold it.
  void checkLimits(const TreeSize& size, const Origin& origin) {
    const bool isScalarKey = size.depth == 0 && !open_.empty() && open_.back().expectsKey();
    if (!isScalarKey) {
      valueCount_ += size.values;
    }
    byteCount_ += size.bytes;

    if (valueCount_ > kMaxValues) {
      stop("limit", origin, tooManyValuesMessage() + ", counting aliases");
    }
    if (byteCount_ > kMaxFileBytes) {
      stop("limit", origin,
           formatted("aliases make the text larger than the limit of {} MiB", kMaxFileMebibytes));
    }
    if (open_.size() + size.depth > kMaxDepth) {
      stop("limit", origin, kTooDeepMessage);
    }
    if (isPastFirstDocument()) {
      stop("syntax", documentStart_,
           "a second document starts here; a file holds one, and no line may be indented less than "
           "its first");
    }
  }

  void addScalar(Node scalar, YAML::anchor_t anchor) {
    checkLimits(sizeOfTree(scalar), scalar.origin);
    rememberAnchor(anchor, scalar);
    addToParent(std::move(scalar));
  }

  void openContainer(Node container, YAML::anchor_t anchor) {
    checkLimits(sizeOfTree(container), container.origin);
    open_.push_back({.node = std::move(container), .anchor = anchor});
  }

  void closeContainer() {
    OpenContainer container = std::move(open_.back());
    open_.pop_back();

    for (const Node& defaults : container.defaults) {
      addMissingMembers(container.node, defaults);
    }
    rememberAnchor(container.anchor, container.node);
    addToParent(std::move(container.node));
  }

  void addMissingMembers(Node& object, const Node& defaults) {
    if (!defaults.isObject()) {
      stop("syntax", defaults.origin, "'<<' takes a map, or a list of maps");
    }
    for (const Node& member : defaults) {
      if (!object[member.key()].present()) {
        object.set(member.key(), member);
      }
    }
  }

  void rememberAnchor(YAML::anchor_t anchor, const Node& value) {
    if (anchor == YAML::NullAnchor) {
      return;
    }

    // Each of several nested anchors keeps its own copy.
    const TreeSize size = sizeOfTree(value);
    anchored_.values += size.values;
    anchored_.bytes += size.bytes;
    if (anchored_.values > kMaxValues || anchored_.bytes > kMaxFileBytes) {
      stop("limit", value.origin, "the anchors together name more than a file may hold");
    }
    anchors_[anchor] = value;
  }

  /// A finished node is the root, an item, a key or a member's value.
  void addToParent(Node node) {
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }

    OpenContainer& parent = open_.back();
    if (parent.node.isArray()) {
      parent.node.push(std::move(node));
    } else if (parent.key) {
      addMember(parent, *parent.key, std::move(node));
      parent.key.reset();
    } else if (node.isScalar()) {
      parent.key = std::move(node);
    } else {
      stop("syntax", node.origin, "a key must be text; is this an unfilled {{ template }}?");
    }
  }

  void addMember(OpenContainer& parent, const Node& key, Node value) {
    const bool isMergeKey = key.isPlain() && key.text() == "<<";
    if (isMergeKey && value.isArray()) {
      parent.defaults.insert(parent.defaults.end(), value.begin(), value.end());
    } else if (isMergeKey) {
      parent.defaults.push_back(std::move(value));
    } else if (const Node* first = parent.node.find(key.text())) {
      findings_.add("duplicate-key", {key}, repeatedKeyMessage(key, *first, *source_))
          .help("keep one");
    } else {
      value.origin.keyOffset = key.origin.offset;
      parent.node.append(key.text(), std::move(value));
    }
  }

  const SourcePtr& source_;
  Findings& findings_;
  /// The containers that have not ended yet, outermost first.
  std::vector<OpenContainer> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  Node root_;
  /// The list of the documents so far. Absent if the file may hold only one.
  Node finished_;
  Origin documentStart_;
  int documentCount_ = 0;
  std::size_t valueCount_ = 0;
  std::size_t byteCount_ = 0;
  std::size_t aliasedValues_ = 0;
  TreeSize anchored_{.values = 0};
};

/// yaml-cpp reports an unclosed quote only if the last line has no line end. Otherwise it takes the
/// rest of the file as the quoted text.
std::string withGuardLine(const std::string& text) {
  return text + (text.ends_with('\n') ? "# end" : "\n# end");
}

void reportHint(const YamlHint& hint, const SourcePtr& source, Findings& findings) {
  findings.add(hint.rule, {Origin::in(source, hint.offset)}, hint.message);
}

void reportYamlError(const YAML::Exception& error, const SourcePtr& source, Findings& findings) {
  if (const auto hint = likelyYamlMistake(source->text())) {
    reportHint(*hint, source, findings);
    return;
  }

  // yaml-cpp's message can quote the text.
  std::string message = "not valid YAML";
  if (!source->mayHoldPasswords()) {
    message += ": " + error.msg;
  }
  findings.add("syntax", {originOfMark(source, error.mark)}, std::move(message))
      .help(
          "check the indentation here, and quote any value that holds ': ' or starts with a "
          "symbol");
}

/// Returns null for an empty document, and an absent node after an error.
Node buildYamlTree(const SourcePtr& source, Documents documents, Findings& findings) {
  std::istringstream stream(withGuardLine(source->text()));
  TreeBuilder builder(source, documents, findings);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const StopParsing&) {
    return {};
  } catch (const YAML::Exception& error) {
    reportYamlError(error, source, findings);
    return {};
  }

  Node root = builder.takeRoot();
  if (!root.present()) {
    return Node(Node::Kind::Null, Origin::in(source, 0));
  }
  return root;
}

}  // namespace

Node parseYaml(const SourcePtr& given, Findings& findings) {
  const SourcePtr source = asMeant(given, pastesInYaml(given->text()), findings);
  if (const auto trap = silentYamlTrap(source->text())) {
    reportHint(*trap, source, findings);
    return {};
  }

  Node root = buildYamlTree(source, Documents::One, findings);
  if (!root.isString()) {
    return root;
  }

  // A document that is one string is valid YAML, but it is often `key:value` without a space.
  if (const auto hint = likelyYamlMistake(source->text())) {
    reportHint(*hint, source, findings);
    return {};
  }
  return root;
}

Node parseYamlDocuments(const SourcePtr& source, Findings& findings) {
  return buildYamlTree(source, Documents::Several, findings);
}

std::shared_ptr<Source> sourceOfScalar(const Node& scalar) {
  Origin start = scalar.origin;
  const std::string_view rest = std::string_view(start.source->text()).substr(start.offset);

  // The text of a block starts on the line after its sign.
  if (rest.starts_with('|') || rest.starts_with('>')) {
    start.offset += static_cast<std::uint32_t>(std::min(rest.find('\n'), rest.size()));
  }
  return std::make_shared<Source>(scalar.text(), anchorsByLikeness(scalar.text(), start));
}

Node parseDocument(const SourcePtr& source, Findings& findings) {
  if (looksLikeJson(source->text())) {
    return parseJson(source, JsonDialect::Relaxed, findings);
  }
  return parseYaml(source, findings);
}

}  // namespace moeconf
