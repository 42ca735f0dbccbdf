#pragma once

#include "launch/launcher.hpp"
#include "launchers/containers/container.hpp"

namespace moeconf::containers {

/// A launcher whose containers run the start scripts. The runtime reads those, so a subclass writes
/// and reads only its own format.
class ContainerLauncher : public Launcher, public Wrapper {
 public:
  void complete(Deployment& deployment, Findings& findings) const override;
  Files write(const Deployment& deployment, const LaunchPlan& plan,
              Findings& findings) const override;

  bool recognises(const File& file, const Runtime& runtime) const override;
  std::vector<Deployment> read(const Files& files, const Runtime& runtime,
                               const ReadContext& context) const override;
  /// Its rules run while it reads, because they need each host's files.
  void check(const Deployment& /*deployment*/, Findings& /*findings*/) const override {}

  void keepMeaning(Deployment& /*deployment*/) const override {}
  void addSpecKeys(const Deployment& deployment, Node& spec) const override;
  Node asWritten(Node file) const override;
  const Scaler* scaler() const override { return nullptr; }
  const Wrapper* wrapper() const override { return this; }

  void addNodes(Deployment& /*deployment*/) const override {}

 protected:
  /// The form of a file that describes the containers of one host.
  struct HostFileForm {
    std::string_view name;
    FileFormat format;
    std::string (*print)(const Node& tree);
    /// The JSON Pointer to the map that holds the containers by their duties.
    std::string_view containers;
    Node (*treeOf)(const PlannedContainer& container, const Deployment& deployment);
  };

  /// `wrap`, for a launcher that gives each host a file.
  Files wrapEachHost(const HostFileForm& form, const Deployment& deployment, const LaunchPlan& plan,
                     Files& scripts) const;

  /// Also checks the form of the file.
  virtual std::vector<Container> containersIn(const File& file,
                                              const ReadContext& context) const = 0;
  /// Adds what the file says apart from its containers.
  virtual void addFacts(const File& /*file*/, Deployment& /*deployment*/) const {}
};

/// A part of a launcher's file as `diff` compares it.
Node meaningOfSettings(Node settings, const Text& image);

/// For the names of a host's containers.
std::string namePrefixOf(const Deployment& deployment);

/// The steps from a rendered folder to a first answer. `start` completes "on each host, run".
std::vector<NextStep> stepsOnHosts(const Deployment& deployment, const LaunchPlan& plan,
                                   const std::string& folder, const std::string& start);

}  // namespace moeconf::containers
