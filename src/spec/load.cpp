#include "spec/load.hpp"

#include "document/path.hpp"
#include "document/yaml.hpp"
#include "spec/launch_forms.hpp"
#include "spec/normalise.hpp"
#include "spec/unknown_key.hpp"

namespace moeconf {
namespace {

/// Limits the work that `extends` can cause, even where links hide a cycle.
constexpr std::size_t kMostFiles = 256;

/// Merges a normalised layer into the layers before it.
///
/// A null removes what an earlier layer set. If no layer set the key, the null stays, to unset the
/// preset's value. Under `env`, `options` and `patch` it always stays, to remove a default.
void mergeLayer(Node& base, Node layer, Fields fields) {
  for (Node& member : layer) {
    const std::string key = member.key();
    const Field& field = *findField(fields, key);
    Node* earlier = base.find(key);

    if (earlier == nullptr) {
      base.set(key, std::move(member));
    } else if (member.isNull()) {
      base.take(key);
    } else if (field.hasChildren() && member.isObject() && earlier->isObject()) {
      mergeLayer(*earlier, std::move(member), field.children());
    } else {
      merge(*earlier, std::move(member), Nulls::Keep);
    }
  }
}

/// Each layer may give a part of a form, so only the merged section shows what a form lacks.
void completeFormsIn(Node& section, Fields fields, const std::string& prefix, Findings& findings) {
  for (Node& member : section) {
    const FieldType type = findField(fields, member.key())->type;
    if (type == FieldType::Env || type == FieldType::Options) {
      completeForms(member, prefix + member.key(), findings);
    } else if (type == FieldType::RoleSection) {
      completeFormsIn(member, roleFields(), member.key() + ".", findings);
    }
  }
}

/// A line such as `[workers]` or `[all:vars]`.
bool isInventoryGroup(std::string_view line) {
  if (!line.starts_with('[') || !line.ends_with(']')) {
    return false;
  }
  line.remove_prefix(1);
  line.remove_suffix(1);
  return madeOf(line, "_-:");
}

bool looksLikeInventory(const Source& source) {
  return source.mayHoldPasswords() &&
         std::ranges::any_of(split(source.text(), "\n"), isInventoryGroup);
}

bool hasSpecKey(const Node& member) {
  return findField(specFields(), member.key()) != nullptr || isExtensionKey(member.key());
}

bool looksLikeSpec(const Node& root) {
  if (!root.isObject()) {
    return false;
  }
  // A single unknown key may be a misspelling in a small overlay.
  return root.size() <= 1 || std::ranges::any_of(root, hasSpecKey);
}

/// Absent after an error.
Node parseSpecFile(const SourcePtr& source, Findings& findings) {
  if (looksLikeInventory(*source)) {
    findings.add("unknown-file", {Origin::in(source, 0)}, "this is an inventory, not a spec")
        .help("name it with --hosts, or under hosts: in a spec");
    return {};
  }

  Node root = parseDocument(source, findings);
  if (!root.present()) {
    return {};
  }
  if (root.isNull()) {
    return Node::object();
  }

  if (!looksLikeSpec(root)) {
    findings
        .add("unknown-file", {Origin::in(source, 0)},
             "this is not a spec, which is a map with keys such as hardware and nodes")
        .help("moeconf init prints one to start from");
    return {};
  }
  if (!checkFormatVersion(root, kSpecVersion, findings)) {
    return {};
  }
  return root;
}

/// Merges the layers of a spec, in the order in which they are added.
class SpecLoader {
 public:
  SpecLoader(const Reader& reader, Findings& findings) : reader_(reader), findings_(findings) {}

  void addFile(const std::string& path, const Origin& namedAt) {
    if (closesCycle(path, namedAt) || exceedsLimit(namedAt)) {
      failed_ = true;
      return;
    }

    if (const SourcePtr source = readSource(reader_, path, namedAt, findings_)) {
      addSource(source);
    } else {
      failed_ = true;
    }
  }

  void addSource(const SourcePtr& source) {
    const Node root = parseSpecFile(source, findings_);
    if (!root.present()) {
      failed_ = true;
      return;
    }

    openFiles_.push_back(normalPath(source->name()));
    addLayer(normalise(root, specFields(), "", findings_));
    openFiles_.pop_back();
  }

  void addSetting(const Setting& setting) {
    Node layer = settingLayer(setting, findings_);

    Node* list = layer.find(setting.path);
    if (setting.appends && list != nullptr) {
      for (const Node& earlierItem : spec_[setting.path]) {
        list->push(earlierItem);
      }
    }
    addLayer(std::move(layer));
  }

  /// Absent if a layer could not be read.
  Node takeSpec() {
    if (failed_) {
      return {};
    }
    completeFormsIn(spec_, specFields(), "", findings_);
    return std::move(spec_);
  }

 private:
  void addLayer(Node layer) {
    addParents(layer.take("extends"));
    mergeLayer(spec_, std::move(layer), specFields());
  }

  void addParents(const Node& parents) {
    if (parents.isUnknown()) {
      failed_ = true;
    }

    for (const Node& parent : parents) {
      if (failed_ || parent.isUnknown()) {
        failed_ = true;
        return;
      }
      addFile(parent.text(), parent.origin);
    }
  }

  bool closesCycle(const std::string& path, const Origin& namedAt) {
    const std::string file = normalPath(path);
    if (!holds(openFiles_, file)) {
      return false;
    }
    findings_.add("extends-cycle", {namedAt},
                  formatted("extends forms a cycle: {} -> {}", join(openFiles_, " -> "), file));
    return true;
  }

  /// Counts one more file.
  bool exceedsLimit(const Origin& namedAt) {
    ++fileCount_;
    if (fileCount_ <= kMostFiles && openFiles_.size() < kMaxDepth) {
      return false;
    }

    if (!failed_) {
      findings_.add("limit", {namedAt},
                    formatted("extends reaches more than {} files or {} levels; is there a cycle?",
                              kMostFiles, kMaxDepth));
    }
    return true;
  }

  const Reader& reader_;
  Findings& findings_;
  Node spec_ = Node::object();
  /// The files that are being read. Each one extends the next.
  Strings openFiles_;
  std::size_t fileCount_ = 0;
  bool failed_ = false;
};

}  // namespace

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
  return loader.takeSpec();
}

Node settingsTree(const std::vector<Setting>& settings, Findings& findings) {
  Node tree = Node::object();
  for (const Setting& setting : settings) {
    mergeLayer(tree, settingLayer(setting, findings), specFields());
  }
  return tree;
}

}  // namespace moeconf
