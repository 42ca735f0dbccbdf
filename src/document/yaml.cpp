// Reads YAML as events. yaml-cpp's own tree keeps duplicate keys, ignores merge keys, drops later
// documents and follows alias cycles.
#include "document/yaml.hpp"

#include <map>
#include <sstream>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include "document/json.hpp"
#include "document/reader.hpp"
#include "document/unicode.hpp"
#include "document/yaml_hints.hpp"

namespace moeconf {
namespace {

/// The only way to stop yaml-cpp from inside a handler. The finding is already recorded.
struct Stop : std::exception {};

struct Extent {
  std::size_t values = 1;
  std::size_t depth = 0;
  std::size_t bytes = 0;
};

Extent extentOf(const Node& node) {
  Extent extent{1, node.isArray() || node.isObject() ? 1U : 0U,
                node.text().size() + node.key().size()};
  for (const Node& child : node) {
    const Extent inner = extentOf(child);
    extent = {extent.values + inner.values, std::max(extent.depth, inner.depth + 1),
              extent.bytes + inner.bytes};
  }
  return extent;
}

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(const SourcePtr& source, Findings& findings) : source_(source), findings_(findings) {}
  Node takeRoot() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // A closing `---` with nothing after it is harmless; the count stops the endless run of empty
    // documents that yaml-cpp makes of a stray comma.
    constexpr int kMostDocuments = 3;
    documentStart_ = at(mark);
    if (++documents_ > kMostDocuments) {
      stop("syntax", documentStart_, "unexpected text here");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (open_.empty() && root_.present()) {
      return;
    }
    Origin origin = at(mark);
    // The mark of an empty value points at the next token.
    const std::string_view rest = std::string_view(source_->text()).substr(origin.offset);
    const std::string_view token = rest.substr(0, rest.find_first_of(" \t\n,]}"));
    const bool written = oneOf(token, {"null", "Null", "NULL", "~"});
    if (!written && !open_.empty() && open_.back().key) {
      origin = open_.back().key->origin;
    }
    finish(Node(Node::Kind::Null, origin), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      stop("syntax", at(mark), "this alias stands inside the value that it names");
    }
    account(extentOf(found->second), at(mark));
    place(found->second);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (!isUtf8(value)) {
      stop("encoding", at(mark), "this text is not UTF-8; save the file as UTF-8");
    }
    const bool isText = tag == "!" || tag == "tag:yaml.org,2002:str";
    if (!isText && tag != "?" && !tag.starts_with("tag:yaml.org,2002:")) {
      stop("syntax", at(mark), "YAML tags are not supported; quote a value that starts with '!'");
    }
    finish(isText ? Node(value, at(mark)) : Node::plain(value, at(mark)), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    start(Node::Kind::Array, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    start(Node::Kind::Object, mark, anchor);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

  Origin at(const YAML::Mark& mark) const {
    return Origin::in(
        source_, std::min(static_cast<std::size_t>(std::max(mark.pos, 0)), source_->text().size()));
  }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> key;
    std::vector<Node> merged;
  };

  [[noreturn]] void stop(RuleId rule, const Origin& origin, std::string message) {
    findings_.add(rule, {origin}, std::move(message));
    throw Stop();
  }

  void account(const Extent& extent, const Origin& origin) {
    const bool isKey =
        !open_.empty() && open_.back().node.isObject() && !open_.back().key && extent.depth == 0;
    values_ += isKey ? 0 : extent.values;
    bytes_ += extent.bytes;
    if (values_ > kMaxValues) {
      stop("limit", origin, "more than the limit of 100,000 values, counting aliases");
    }
    if (bytes_ > 2 * kMaxFileBytes) {
      stop("limit", origin, "aliases make the text larger than the limit of 16 MiB");
    }
    if (open_.size() + extent.depth > kMaxDepth) {
      stop("limit", origin, "nested deeper than the limit of 64 levels");
    }
    if (open_.empty() && root_.present()) {
      stop("syntax", documentStart_,
           "a second document starts here; a file holds one, and no line may be indented less than "
           "its first");
    }
  }

  void start(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    account({1, 1, 0}, at(mark));
    open_.push_back({Node(kind, at(mark)), anchor, std::nullopt, {}});
  }

  void end() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const Node& defaults : done.merged) {
      if (!defaults.isObject()) {
        stop("syntax", defaults.origin, "'<<' takes a map, or a list of maps");
      }
      for (const Node& member : defaults) {
        if (!done.node[member.key()].present()) {
          done.node.set(member.key(), member);
        }
      }
    }
    if (done.anchor != YAML::NullAnchor) {
      anchors_[done.anchor] = done.node;
    }
    place(std::move(done.node));
  }

  void finish(Node scalar, YAML::anchor_t anchor) {
    account(extentOf(scalar), scalar.origin);
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = scalar;
    }
    place(std::move(scalar));
  }

  void place(Node node) {
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.isArray()) {
      parent.node.push(std::move(node));
    } else if (!parent.key) {
      if (!node.isScalar()) {
        stop("syntax", node.origin, "a key must be text; is this an unfilled {{ template }}?");
      }
      parent.key = std::move(node);
    } else {
      addMember(parent, *parent.key, std::move(node));
      parent.key.reset();
    }
  }

  void addMember(Open& parent, const Node& key, Node value) {
    if (key.isPlain() && key.text() == "<<") {
      if (value.isArray()) {
        parent.merged.insert(parent.merged.end(), value.begin(), value.end());
      } else {
        parent.merged.push_back(std::move(value));
      }
      return;
    }
    if (const Node& first = parent.node[key.text()]; first.present()) {
      findings_
          .add("duplicate-key", {key},
               formatted("{} is given twice; the first is on line {}", shown(key),
                         source_->position(first.origin.keyOffset).line))
          .help("keep one");
      return;
    }
    value.origin.keyOffset = key.origin.offset;
    parent.node.set(key.text(), std::move(value));
  }

  const SourcePtr& source_;
  Findings& findings_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  Node root_;
  Origin documentStart_;
  int documents_ = 0;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

bool reportHint(const std::optional<YamlHint>& hint, const SourcePtr& source, Findings& findings) {
  if (hint) {
    findings.add(hint->rule, {Origin::in(source, hint->offset)}, hint->message);
  }
  return hint.has_value();
}

}  // namespace

Node parseYaml(const SourcePtr& source, Findings& findings) {
  const std::string& text = source->text();
  if (reportHint(silentYamlTrap(text), source, findings)) {
    return {};
  }
  // Without a last line that has no line end, yaml-cpp lets an unclosed quote swallow the rest of
  // the file.
  std::istringstream stream(text + (text.ends_with('\n') ? "# end" : "\n# end"));
  TreeBuilder builder(source, findings);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const Stop&) {
    return {};
  } catch (const YAML::Exception& error) {
    if (!reportHint(likelyYamlMistake(text), source, findings)) {
      const std::string cause = source->mayHoldPasswords() ? "" : ": " + error.msg;
      findings.add("syntax", {builder.at(error.mark)}, "not valid YAML" + cause)
          .help(
              "check the indentation here, and quote any value that holds ': ' or starts with a "
              "symbol");
    }
    return {};
  }
  Node root = builder.takeRoot();
  if (root.isString() && reportHint(likelyYamlMistake(text), source, findings)) {
    return {};
  }
  return root.present() ? std::move(root) : Node(Node::Kind::Null, Origin::in(source, 0));
}

Node parseDocument(const SourcePtr& source, Findings& findings) {
  return looksLikeJson(source->text()) ? parseJson(source, JsonDialect::Relaxed, findings)
                                       : parseYaml(source, findings);
}

}  // namespace moeconf
