#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"

namespace moeconf {

enum class FileFormat {
  Json,
  /// `NAME=value` lines; the tree is a flat map.
  Env,
  /// A writer's tree describes the script to its `print`. A script that was read has a list of
  /// `commands`, each with `words`, `env` and `background`.
  Script,
};

/// One of an engine's files as a tree, on its way out or read back in.
struct File {
  std::string path;
  FileFormat format = FileFormat::Json;
  Node tree;
  std::string (*print)(const Node& tree) = nullptr;
};
/// The main file comes first.
using Files = std::vector<File>;

struct ReadContext {
  /// What is known apart from the files: the resolved spec, or the flags of `check`. It has no
  /// hosts.
  const Deployment& known;
  /// `--nodes`, for files that do not tell.
  Count nodes;
  const Reader& reader;
  Findings& findings;

  /// Receives the files that a reader loads because another one names them.
  Files* followed = nullptr;

  /// The files were just written from a spec, and are on no disk.
  bool fromSpec() const { return !known.roles.empty(); }
};

/// All that differs between engines. To add one, implement this in a folder and list it in
/// engines.cpp.
class Engine {
 public:
  virtual ~Engine() = default;
  /// As in configs/engines.json.
  virtual std::string_view name() const = 0;

  /// Adds the engine's defaults to a resolved deployment, and reports values that it cannot
  /// express.
  virtual void complete(Deployment& deployment, Findings& findings) const = 0;
  /// Whether the spec has a key of its own for this option (a JSON Pointer below a role's
  /// `options`), and which.
  virtual std::optional<std::string> typedKeyFor(std::string_view pointer) const = 0;
  /// A value that is not known is written as `Unknown`. Files that need hosts, or a layout that
  /// holds, are left out without them.
  virtual Files write(const Deployment& deployment, Findings& findings) const = 0;
  /// Reports what the files need and `write` went without, beyond names, weights and hosts.
  virtual void require(const Deployment& /*deployment*/, Findings& /*findings*/) const {}
  /// What to do with the rendered folder.
  virtual Strings nextSteps(const Deployment& deployment, const std::string& folder) const = 0;

  virtual bool recognises(const File& file) const = 0;
  /// Whether a script's command is one that `read` wants to see.
  virtual bool launches(const std::vector<Node>& /*words*/) const { return false; }
  /// Checks the files' own form, and returns what they describe: the main deployment, then any that
  /// differ from it.
  virtual std::vector<Deployment> read(const Files& files, const ReadContext& context) const = 0;

  /// For `import`: adds the spec keys that only this engine can tell from a deployment that it has
  /// read.
  virtual void addSpecKeys(const Deployment& /*deployment*/, Node& /*spec*/) const {}
  /// For `import`: a user's JSON file as our writer would spell it, and without the state of a
  /// running service.
  virtual Node asWritten(Node file) const { return file; }
  /// For `diff`: removes from a deployment that it has read what changes nothing, or repeats a
  /// typed field.
  virtual void keepMeaning(Deployment& deployment) const = 0;

  /// Works out each role's `tuning` from its options and environment. The model is known by now.
  virtual void tune(Deployment& deployment, const Reader& reader) const = 0;
  /// The engine's own rules.
  virtual void check(const Deployment& deployment, const Reader& reader,
                     Findings& findings) const = 0;
};

}  // namespace moeconf
