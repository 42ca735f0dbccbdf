#include "spec/load.hpp"

#include "document/path.hpp"
#include "document/yaml.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

/// Bounds the work that `extends` can cause, also through links that hide a cycle.
constexpr std::size_t kMostFiles = 256;

/// A null takes back what an earlier file set. With nothing to take back it stays, to unset the
/// preset's value. Under `env`, `options` and `patch` it always stays, since there it removes a
/// default.
void overlay(Node& base, Node over, Fields fields) {
  for (Node& member : over) {
    const std::string key = member.key();
    const Field& field = *findField(fields, key);
    Node* earlier = base.find(key);
    if (earlier == nullptr) {
      base.set(key, std::move(member));
    } else if (member.isNull()) {
      base.take(key);
    } else if (field.children != nullptr && member.isObject() && earlier->isObject()) {
      overlay(*earlier, std::move(member), field.children());
    } else {
      merge(*earlier, std::move(member), Nulls::Keep);
    }
  }
}

/// Dots separate keys, except inside a patch's file name and pointer.
Strings keysOf(std::string_view path) {
  const std::size_t pointer = path.find("./");
  if (folded(path.substr(0, path.find('.'))) == "patch" && pointer != std::string_view::npos &&
      pointer > path.find('.')) {
    const std::size_t file = path.find('.') + 1;
    return {"patch", std::string(path.substr(file, pointer - file)),
            std::string(path.substr(pointer + 1))};
  }
  const auto keys = split(path, ".");
  return {keys.begin(), keys.end()};
}

Node settingValue(const Setting& setting, const Origin& origin, Findings& findings) {
  if (!setting.structured) {
    return {setting.value, origin};
  }
  if (setting.value.find_first_of("{[\"'") != 0) {
    return Node::plain(setting.value, origin);
  }
  Findings flaws;
  const Node value = parseDocument(std::make_shared<Source>("", setting.value, Storage{}), flaws);
  if (!flaws.failed()) {
    return value.stamped(origin);
  }
  findings.add("invalid-value", {origin}, flaws.diagnostics().front().message);
  return Node(Node::Kind::Unknown, origin);
}

Node settingLayer(const Setting& setting, Findings& findings) {
  Origin origin = Origin::named(setting.flag, Standing::Flag);
  origin.offset = 1;  // Apart from its key, so that a null is not taken for a blank.
  const Strings keys = keysOf(setting.path);
  if (keys.empty() || keys.size() > kMaxDepth) {
    findings.add("invalid-value", {origin}, "expected a key path and a value, such as decode.tp=2");
    return Node::object();
  }
  std::string pointer;
  for (const std::string& key : keys) {
    pointer += pointerToken(key);
  }
  Node layer;
  layer.setAt(pointer, settingValue(setting, origin, findings));
  return normalise(layer.stamped(origin), specFields(), "", findings);
}

class SpecLoader {
 public:
  SpecLoader(const Reader& reader, Findings& findings) : reader_(reader), findings_(findings) {}

  Node take() { return complete_ ? std::move(spec_) : Node(); }

  void addFile(const std::string& path, const Origin& namedAt) {
    if (holds(chain_, normalPath(path))) {
      findings_.add(
          "extends-cycle", {namedAt},
          formatted("extends forms a cycle: {} -> {}", join(chain_, " -> "), normalPath(path)));
      complete_ = false;
    } else if (++files_ > kMostFiles || chain_.size() >= kMaxDepth) {
      if (complete_) {
        findings_.add("limit", {namedAt},
                      "extends reaches more than 256 files or 64 levels; is there a cycle?");
      }
      complete_ = false;
    } else {
      addSource(readSource(reader_, path, namedAt, findings_));
    }
  }

  void addSource(const SourcePtr& source) {
    const Node root = source ? parse(source) : Node();
    if (!root.present()) {
      complete_ = false;
      return;
    }
    chain_.push_back(normalPath(source->name()));
    addLayer(normalise(root, specFields(), "", findings_));
    chain_.pop_back();
  }

  void addSetting(const Setting& setting) {
    Node layer = settingLayer(setting, findings_);
    Node* list = setting.appends ? layer.find(setting.path) : nullptr;
    for (const Node& item : list != nullptr ? spec_[setting.path] : Node()) {
      list->push(item);
    }
    addLayer(std::move(layer));
  }

  void addLayer(Node layer) {
    const Node parents = layer.take("extends");
    complete_ = complete_ && !parents.isUnknown();
    for (const Node& parent : parents) {
      complete_ = complete_ && !parent.isUnknown();
      if (complete_) {
        addFile(parent.text(), parent.origin);
      }
    }
    overlay(spec_, std::move(layer), specFields());
  }

 private:
  Node parse(const SourcePtr& source) {
    const std::string& text = source->text();
    const auto isGroup = [](std::string_view line) {
      return line.size() > 2 && line[0] == '[' && line.ends_with(']') &&
             madeOf(line.substr(1, line.size() - 2), "_-:");
    };
    if (source->mayHoldPasswords() && std::ranges::any_of(split(text, "\n"), isGroup)) {
      findings_.add("unknown-file", {Origin::in(source, 0)}, "this is an inventory, not a spec")
          .help("name it with --hosts, or under hosts: in a spec");
      return {};
    }
    Node root = parseDocument(source, findings_);
    if (root.isNull()) {
      return Node::object();
    }
    const auto isOurs = [](const Node& member) {
      return findField(specFields(), member.key()) != nullptr || member.key().starts_with("x-");
    };
    // One stranger may be a misspelling in a small overlay.
    if (root.present() &&
        (!root.isObject() || (root.size() > 1 && std::ranges::none_of(root, isOurs)))) {
      findings_
          .add("unknown-file", {Origin::in(source, 0)},
               "this is not a spec, which is a map with keys such as hardware and nodes")
          .help("moeconf init prints one to start from");
      return {};
    }
    return checkFormatVersion(root, findings_) ? std::move(root) : Node();
  }

  const Reader& reader_;
  Findings& findings_;
  Node spec_ = Node::object();
  Strings chain_;
  std::size_t files_ = 0;
  bool complete_ = true;
};

}  // namespace

Setting parseSetting(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    return {"--set " + assignment, "", "", true};
  }
  const std::string path = assignment.substr(0, equals);
  return {"--set " + path, path, assignment.substr(equals + 1), true};
}

Node loadSpec(const SpecInput& input, const Reader& reader, Findings& findings) {
  SpecLoader loader(reader, findings);
  if (input.source) {
    loader.addSource(input.source);
  }
  for (const std::string& path : input.overlays) {
    loader.addFile(path, {});
  }
  for (const Setting& setting : input.settings) {
    loader.addSetting(setting);
  }
  return loader.take();
}

Node settingsTree(const std::vector<Setting>& settings, Findings& findings) {
  Node tree = Node::object();
  for (const Setting& setting : settings) {
    overlay(tree, settingLayer(setting, findings), specFields());
  }
  return tree;
}

}  // namespace moeconf
