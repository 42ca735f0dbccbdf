#pragma once

#include "launch/launch_plan.hpp"
#include "launch/reading.hpp"

namespace moeconf {

/// How a runtime shows in users' files, for telling what kind of file one is.
struct RuntimeSigns {
  /// Words that mark any text as a script, if it has such a command.
  std::optional<std::string_view> command;
  /// What a script may start, as messages call it.
  Strings programs;
  bool readsYaml = false;
};

/// The words of a launch command that `Runtime::read` takes nothing from.
struct LaunchWords {
  /// How many words at the start are a wrapper, such as `numactl -N 0`.
  std::size_t wrapper = 0;
  /// The positions of the arguments that it cannot interpret, such as `"$@"`, in rising order.
  std::vector<std::size_t> unread;
  bool isProxy = false;
  /// For a command that only prepares the servers: the program, as messages call it.
  std::string_view helper;
};

/// The code that runs the model: all about it that is too much for its traits. To add one,
/// implement this in a folder under runtimes/, and list it in runtimes.cpp.
class Runtime {
 public:
  virtual ~Runtime() = default;

  /// The name of its folder under configs/runtimes/.
  virtual std::string_view name() const = 0;

  // From a spec to a plan.

  /// Adds the runtime's defaults to a resolved deployment, and reports values that it cannot
  /// express.
  virtual void complete(Deployment& deployment, Findings& findings) const = 0;
  /// Whether the spec has a key of its own for this option (a JSON Pointer below a role's
  /// `options`), and which. The key is empty for a value that moeconf works out.
  virtual std::optional<std::string> typedKeyFor(std::string_view pointer) const = 0;
  /// Reports what a launch needs and `plan` goes without, beyond names, weights and hosts.
  virtual void require(const Deployment& deployment, Findings& findings) const = 0;
  /// A value that is not known is planned as `Unknown`.
  virtual LaunchPlan plan(const Deployment& deployment, Findings& findings) const = 0;

  // From a host's files to a deployment.

  virtual RuntimeSigns signs() const = 0;
  virtual bool recognises(const File& file) const = 0;
  /// Whether a script's command is one that `read` wants to see.
  virtual bool launches(const ShellWords& words) const = 0;
  /// What a starter of the vendor's runs. Nothing for any other command.
  virtual std::optional<Invocations> invocationsOf(shell::ValueSpan words) const = 0;
  /// Checks the form of the files that it recognises, and returns what they describe: the main
  /// deployment, then any that differ from it.
  virtual std::vector<Deployment> read(const Files& files, const ReadContext& context) const = 0;

  // Rules.

  /// Works out each role's `tuning` and `paths` from its options and environment. The model is
  /// known by now.
  virtual void tune(Deployment& deployment, const Reader& reader) const = 0;
  virtual void check(const Deployment& deployment, const Reader& reader,
                     Findings& findings) const = 0;

  /// For `preflight`: the files besides the shards that a tuned role opens on each of its hosts.
  virtual std::vector<NeededFile> filesOfRole(const Deployment& deployment,
                                              const Role& role) const = 0;

  // For `diff` and `import`, on a deployment that was read.

  /// Removes what changes nothing, or repeats a typed field.
  virtual void keepMeaning(Deployment& deployment) const = 0;
  /// Adds the spec keys that only this runtime can tell.
  virtual void addSpecKeys(const Deployment& deployment, Node& spec) const = 0;
  /// For a command that `launches` accepts.
  virtual LaunchWords launchWordsOf(const ShellWords& words) const = 0;
  /// What a user can add where the files do not tell a role's size.
  virtual std::string_view sizeHelp() const = 0;
  /// The options whose exact text matters, so that `import` leaves them to a patch.
  virtual Strings verbatimOptions() const = 0;
};

}  // namespace moeconf
