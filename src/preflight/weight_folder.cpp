#include "preflight/weight_folder.hpp"

#include <sstream>

#include "catalog/model_files.hpp"
#include "catalog/model_shape.hpp"
#include "document/json.hpp"
#include "document/json_stream.hpp"
#include "document/path.hpp"
#include "preflight/server_paths.hpp"
#include "preflight/shards.hpp"

namespace moeconf::preflight {
namespace {

constexpr std::string_view kShardEnding = ".safetensors";
constexpr std::string_view kIndexEnding = ".safetensors.index.json";
constexpr const char* kCopyAgain = "finish the copy or the download, and compare its checksums";

constexpr std::string_view kLinkOutOfMounts =
    "is a link to a place that the container does not mount";

/// A shard that is missing or damaged.
struct BadShard {
  std::string name;
  std::string flaw;
  /// The servers may start without it.
  bool isInDoubt = false;
};

class FolderCheck {
 public:
  FolderCheck(std::string seenAs, std::string folder, bool needsMtpLayer, Inspection& host)
      : seenAs_(std::move(seenAs)),
        folder_(std::move(folder)),
        names_(host.machine.list(folder_)),
        needsMtpLayer_(needsMtpLayer),
        host_(host) {
    std::erase_if(names_, [](const std::string& name) { return name.starts_with('.'); });
  }

  bool isEmpty() const { return names_.empty(); }

  FolderContents run() {
    if (!checkLinksOfMetadata()) {
      return {};
    }

    FolderContents contents{.path = folder_, .config = readConfig()};
    const MtpNames mtp(textConfig(contents.config)["num_hidden_layers"].integer());

    if (!findShards(mtp)) {
      return contents;
    }
    if (shards_.empty()) {
      reportNoShards();
      return contents;
    }

    for (const auto& [name, isNeeded] : shards_) {
      examineShard(name, isNeeded, mtp);
    }
    reportBadShards();

    if (bad_.empty() && unreadable_.empty()) {
      contents.hasMtpLayer = hasMtpLayer_;
    }
    return contents;
  }

 private:
  std::string pathOf(std::string_view name) const { return joinPath(folder_, name); }

  /// Where the host has what a server would find under that name. Nothing if that is outside its
  /// container's mounts.
  std::optional<std::string> targetOf(std::string_view name) const {
    return pathOnHost(resolvedForServer(joinPath(seenAs_, name), host_.use, host_.machine),
                      host_.use);
  }

  /// Returns false after a finding. A hub's cache has a link for each file, so one is enough.
  bool checkLinksOfMetadata() {
    for (const std::string& name : namesEndingIn(".json")) {
      const bool isRead = name == kModelConfigName || name.ends_with(kIndexEnding) ||
                          name.starts_with("quant_model_description");
      const std::optional<std::string> target = targetOf(name);
      if (isRead && (!target || host_.machine.look(*target).kind == PathInfo::Kind::Missing)) {
        report(name, formatted("this file {}", target ? "is a link to no file" : kLinkOutOfMounts))
            .help("copy or mount the folder that it leads to as well");
        return false;
      }
    }
    return true;
  }

  Strings namesEndingIn(std::string_view ending) const {
    Strings names;
    std::ranges::copy_if(names_, std::back_inserter(names),
                         [&](const std::string& name) { return name.ends_with(ending); });
    return names;
  }

  Finding& report(std::string_view name, std::string message) {
    return host_.findings.add("weight-files", {atPath(pathOf(name))}, std::move(message))
        .help(kCopyAgain);
  }

  Node readConfig() {
    const std::string path = targetOf(kModelConfigName).value_or("");
    if (host_.machine.look(path).kind == PathInfo::Kind::Missing) {
      // Mistral's own format has that file in its place.
      if (!holds(names_, "params.json")) {
        report(kModelConfigName, "the model's config.json is missing");
      }
      return {};
    }

    const std::optional<std::string> text = host_.machine.textOf(path);
    if (!text) {
      host_.skipUnreadable(path);
      return {};
    }

    Findings flaws;
    const SourcePtr source = decode(path, *text, flaws);
    Node config = source ? parseJson(source, JsonDialect::Relaxed, flaws) : Node();

    // Python reads strict JSON, with two more words for numbers.
    std::istringstream stream(*text);
    const auto ignore = [](const JsonPath& /*keys*/, const std::string& /*value*/) {};
    const bool isValid = config.isObject() && !streamJson(stream, ignore);
    if (!isValid && !containsAny(*text, {"NaN", "Infinity"})) {
      report(kModelConfigName, "the model's config.json is not a valid JSON object");
    }
    return config;
  }

  // Which shards there should be.

  /// Nothing after a finding, or if it cannot be read.
  std::optional<ShardIndex> readIndex(const std::string& name, const MtpNames& mtp) {
    const std::string path = targetOf(name).value_or("");
    const bool isFile = host_.machine.look(path).kind == PathInfo::Kind::File;
    const auto stream = isFile ? host_.machine.open(path).stream : nullptr;
    if (!stream) {
      host_.skipUnreadable(pathOf(name));
      return std::nullopt;
    }

    ShardIndex index = readShardIndex(*stream, mtp);
    if (index.flaw) {
      report(name, formatted("the index of the shards is {}", *index.flaw))
          .warningIf(name != host_.deployment.runtime().weightIndex);
      return std::nullopt;
    }
    return index;
  }

  void addListed(const ShardIndex& index) {
    for (const auto& [name, hasOtherTensors] : index.shards) {
      shards_[name] = hasOtherTensors || needsMtpLayer_;
    }
  }

  /// Returns false if that cannot be told.
  bool findShards(const MtpNames& mtp) {
    const std::optional<std::string>& usedIndex = host_.deployment.runtime().weightIndex;
    if (usedIndex && holds(names_, *usedIndex)) {
      const std::optional<ShardIndex> index = readIndex(*usedIndex, mtp);
      if (index) {
        addListed(*index);
      }
      return index.has_value();
    }

    // The runtime loads what is there. Another index still shows what a copy has left out, unless
    // it is from before the weights were converted.
    const Strings present = namesEndingIn(kShardEnding);
    for (const std::string& name : namesEndingIn(kIndexEnding)) {
      const ShardIndex index = readIndex(name, mtp).value_or(ShardIndex());
      const auto isListed = [&](const std::string& shard) { return index.shards.contains(shard); };
      if (present.empty() || std::ranges::any_of(present, isListed)) {
        addListed(index);
      }
    }

    for (const std::string& name : present) {
      if (!shards_.contains(name)) {
        addSeriesOf(name);
      }
      shards_[name] = true;
    }
    return true;
  }

  /// Without an index, the shards' numbers show the gaps. Some series count from 0, and may then
  /// end one number earlier.
  void addSeriesOf(const std::string& first) {
    Strings series = namesOfSeries(first);
    if (!series.empty() && !holds(series, first)) {
      series.pop_back();
    }
    for (const std::string& name : series) {
      shards_[name] = true;
    }
  }

  void reportNoShards() {
    const auto mayHoldTensors = [&](const std::string& name) {
      return name.ends_with(".bin") || name.ends_with(".pt") || name.ends_with(".gguf") ||
             name.starts_with("part");
    };

    if (std::ranges::any_of(names_, mayHoldTensors)) {
      host_.findings.skipped(formatted("the tensors in {}", folder_),
                             "only safetensors files in the folder itself can be checked");
    } else {
      host_.findings.add("weight-files", {atPath(folder_)}, "the folder has no safetensors file")
          .help(kCopyAgain);
    }
  }

  // The shards themselves.

  void examineShard(const std::string& name, bool isNeeded, const MtpNames& mtp) {
    const std::optional<std::string> target = targetOf(name);
    if (!target) {
      bad_.push_back({name, std::string(kLinkOutOfMounts), !isNeeded});
      return;
    }

    const PathInfo info = host_.machine.look(*target);
    if (info.kind != PathInfo::Kind::File && info.kind != PathInfo::Kind::Hidden) {
      bad_.push_back(
          {name, *target != pathOf(name) ? "is a link to no file" : "is missing", !isNeeded});
      return;
    }

    const auto stream = host_.machine.open(*target).stream;
    if (!stream) {
      unreadable_.push_back(name);
      return;
    }

    const ShardHeader header = readShardHeader(*stream, info.bytes, mtp);
    hasMtpLayer_ = hasMtpLayer_ || header.hasMtpLayer;
    if (header.flaw) {
      bad_.push_back({name, *header.flaw});
    }
  }

  /// One interrupted copy leaves many, so they share a finding.
  void reportBadShards() {
    if (!unreadable_.empty()) {
      host_.skipUnreadable(formatted("{} in {}", firstFewOf(unreadable_), folder_));
    }
    if (bad_.empty()) {
      return;
    }

    std::ranges::stable_sort(bad_, {}, &BadShard::isInDoubt);
    const BadShard& first = bad_.front();
    Finding& finding = report(first.name, formatted("this shard {}", first.flaw));
    if (first.isInDoubt) {
      finding.warningIf(true).note("it has only the MTP layer, which these servers do not use");
    }

    Strings others;
    std::transform(bad_.begin() + 1, bad_.end(), std::back_inserter(others),
                   [](const BadShard& shard) { return shard.name; });
    if (!others.empty()) {
      finding.note(formatted("{} of the {} shards are missing or damaged; the others are {}",
                             bad_.size(), shards_.size(), firstFewOf(others)));
    }
  }

  /// The folder as the servers see it, and as the host does.
  std::string seenAs_;
  std::string folder_;
  Strings names_;
  bool needsMtpLayer_;
  Inspection& host_;

  /// By name, whether the servers need it.
  std::map<std::string, bool> shards_;
  std::vector<BadShard> bad_;
  Strings unreadable_;
  bool hasMtpLayer_ = false;
};

}  // namespace

FolderContents checkWeightFolder(const Text& path, std::string_view what, bool needsMtpLayer,
                                 Inspection& host) {
  if (!path || !path->starts_with('/')) {
    host.findings.skipped(what, "give an absolute path; any other may be a name on a model hub");
    return {};
  }
  if (!pathOnHost(*path, host.use)) {
    host.findings.skipped(what, "no folder of this host is mounted there");
    return {};
  }

  const std::string seenAs = resolvedForServer(*path, host.use, host.machine);
  const std::optional<std::string> folder = pathOnHost(seenAs, host.use);
  if (!folder) {
    host.findings.add("weight-files", {path}, formatted("{} {} {}", what, *path, kLinkOutOfMounts))
        .help(formatted("give its true path, {}", seenAs));
    return {};
  }
  if (host.isKnownMissing(*folder)) {
    return {};
  }

  const PathInfo info = host.machine.look(*folder);
  const bool isFolder = info.kind == PathInfo::Kind::Folder;
  if (info.kind == PathInfo::Kind::Hidden || (isFolder && host.machine.obstacle(*folder))) {
    host.skipUnreadable(*folder);
    return {};
  }
  if (info.exists() && !isFolder) {
    host.findings.skipped(formatted("the tensors in {}", *folder), "it is a single file");
    return {};
  }

  FolderCheck check(seenAs, *folder, needsMtpLayer, host);
  if (!check.isEmpty()) {
    return check.run();
  }

  host.findings
      .add("weight-files", {path},
           formatted("{} {} {}", what, *folder,
                     isFolder ? "is empty" : "does not exist on this host"))
      .help("copy the weights there, mount their file system, or correct the path");
  host.missingPaths.push_back(*folder);
  return {};
}

}  // namespace moeconf::preflight
