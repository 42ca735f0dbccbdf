#pragma once

#include "launch/runtime.hpp"

namespace moeconf {

/// One thing to do with the rendered folder.
struct NextStep {
  enum class When { FirstDeployment, Always };

  std::string text;
  When when = When::Always;
};

inline NextStep copyToHostsStep(const std::string& folder) {
  return {formatted("copy {} to every host, keeping the file modes (cp -p, rsync -a)", folder)};
}

inline NextStep preflightStep(const std::string& folder) {
  return {formatted("on each host, check it with moeconf preflight {}", folder)};
}

/// For a launcher that keeps a running service's state in its main file, and scales the service
/// when it is given that file again.
class Scaler {
 public:
  virtual ~Scaler() = default;

  /// The deployments that it scales, as messages call them.
  virtual std::string_view subject() const = 0;
  virtual std::string_view stateFile() const = 0;
  /// The key under which that file holds the service's id.
  virtual std::string_view idKey() const = 0;

  /// Nothing unless this is the file of a service that has been deployed.
  virtual std::optional<std::string> serviceId(const Node& file) const = 0;
  /// The file as a new deployment of the same size would have it.
  virtual Node withoutState(Node file) const = 0;
  /// Whether scaling leaves the value at this dotted path alone, so that a default of ours may give
  /// way to the running one.
  virtual bool keepsRunningValue(std::string_view path) const = 0;
  /// Turns a new deployment's file into the step from `running` to its size. False if the sizes are
  /// equal.
  virtual bool writeStep(Node& file, const Node& running) const = 0;
};

/// A start script that stands inside a launcher's file.
struct EmbeddedScript {
  /// Its path is the one that it would have in a rendered folder. It has its source, and no
  /// commands yet.
  File script;
  /// The files that it can load, by name.
  std::map<std::string, std::shared_ptr<Source>> neighbours;
};

/// A launcher's file that was read, with the files inside it.
struct Unpacked {
  /// The launcher's own file comes first. Its tree is absent after a syntax error.
  Files files;
  std::vector<EmbeddedScript> scripts;
};

/// For a launcher that puts the start scripts into containers.
class Wrapper {
 public:
  virtual ~Wrapper() = default;

  /// Gives the deployment its nodes, if the spec does not list them. This runs before the runtime
  /// completes the deployment.
  virtual void addNodes(Deployment& deployment) const = 0;
  /// The files that describe the containers. `scripts` is what `Launcher::write` gave, with the
  /// spec's patch applied. This adapts them to the inside of a container.
  virtual Files wrap(const Deployment& deployment, const LaunchPlan& plan,
                     Files& scripts) const = 0;
  /// Nothing unless the text is that of such a file.
  virtual std::optional<Unpacked> unpack(const SourcePtr& source, Findings& findings) const = 0;
};

/// What starts a runtime's processes. It prints a `LaunchPlan` as files, and reads such files back.
/// To add one, implement this in a folder under launchers/, and list it in launchers.cpp.
class Launcher {
 public:
  virtual ~Launcher() = default;

  /// The name of its folder under configs/launchers/.
  virtual std::string_view name() const = 0;

  // From a plan to files.

  /// Adds the launcher's defaults, and reports values that it cannot express. The runtime has
  /// completed the deployment by now.
  virtual void complete(Deployment& deployment, Findings& findings) const = 0;
  /// Files that need hosts, or a layout that fits them, are left out without those.
  virtual Files write(const Deployment& deployment, const LaunchPlan& plan,
                      Findings& findings) const = 0;
  virtual std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& plan,
                                          const std::string& folder) const = 0;

  // From files to a deployment.

  virtual bool recognises(const File& file, const Runtime& runtime) const = 0;
  /// As `Runtime::read`.
  virtual std::vector<Deployment> read(const Files& files, const Runtime& runtime,
                                       const ReadContext& context) const = 0;
  /// The launcher's own rules.
  virtual void check(const Deployment& deployment, Findings& findings) const = 0;

  // For `diff`, `import` and `render --running`.

  /// As `Runtime::keepMeaning`.
  virtual void keepMeaning(Deployment& deployment) const = 0;
  /// As `Runtime::addSpecKeys`.
  virtual void addSpecKeys(const Deployment& deployment, Node& spec) const = 0;
  /// A user's file as `write` would spell it, and without the state of a running service.
  virtual Node asWritten(Node file) const = 0;
  /// Null for a launcher that does not scale through its files.
  virtual const Scaler* scaler() const = 0;
  /// Null for a launcher that does not put start scripts into containers.
  virtual const Wrapper* wrapper() const = 0;
};

}  // namespace moeconf
