#pragma once

#include "runtimes/vllm/command_line.hpp"
#include "runtimes/vllm/config_file.hpp"

// What a script says about its servers beyond their words. A user's script and one of ours say it
// in different ways.
namespace moeconf::vllm {

/// A command that runs the server.
struct ServeCommand {
  const ShellCommand& command;
  std::size_t firstArgument = 0;
  /// Among the script's servers.
  std::size_t index = 0;

  std::span<const ShellWord> program() const {
    return std::span(command.words).first(firstArgument);
  }
  std::span<const ShellWord> arguments() const {
    return std::span(command.words).subspan(firstArgument);
  }
};

class LaunchScript {
 public:
  virtual ~LaunchScript() = default;

  virtual const std::string& path() const = 0;
  virtual Origin originOf(const ServeCommand& serve) const = 0;

  /// As `ParseContext::written`.
  virtual std::vector<const Node*> writtenFlags(const ServeCommand& serve) const = 0;
  /// Adds the flags that the command's words do not show.
  virtual Arguments completed(Arguments arguments, const ServeCommand& serve) const = 0;

  /// The variables that the script's text gives to this server.
  virtual Node variablesOf(const ServeCommand& serve) const = 0;
  /// The address, interface and devices of the host, where they stand outside that text.
  virtual const Node& hostVariables() const = 0;
  /// Adds the other variables that stand outside it.
  virtual std::shared_ptr<const Node> wholeEnv(Node own) const = 0;
};

/// The shell reader has followed the files that it loads.
class UserScript final : public LaunchScript {
 public:
  UserScript(const File& file, ConfigFiles& configs) : file_(file), configs_(configs) {}

  const std::string& path() const override { return file_.path; }
  Origin originOf(const ServeCommand& serve) const override;
  std::vector<const Node*> writtenFlags(const ServeCommand& /*serve*/) const override { return {}; }
  Arguments completed(Arguments arguments, const ServeCommand& serve) const override;
  Node variablesOf(const ServeCommand& serve) const override;
  const Node& hostVariables() const override { return none_; }
  std::shared_ptr<const Node> wholeEnv(Node own) const override;

 private:
  const File& file_;
  ConfigFiles& configs_;
  Node none_;
};

/// A script that was printed from a spec. Its tree knows where in the spec each value comes from.
class WrittenScript final : public LaunchScript {
 public:
  /// `envFile` is the tree of the file that the script loads.
  WrittenScript(const File& file, Node envFile, Findings& findings);

  const std::string& path() const override { return file_.path; }
  /// No line of the spec stands for a process.
  Origin originOf(const ServeCommand& /*serve*/) const override { return {}; }
  std::vector<const Node*> writtenFlags(const ServeCommand& serve) const override;
  Arguments completed(Arguments arguments, const ServeCommand& serve) const override;
  Node variablesOf(const ServeCommand& serve) const override;
  const Node& hostVariables() const override { return hostVariables_; }
  std::shared_ptr<const Node> wholeEnv(Node own) const override;

 private:
  const Node& writtenProcess(const ServeCommand& serve) const;

  const File& file_;
  Findings& findings_;
  Node hostVariables_;
  std::shared_ptr<const Node> hostEnv_;
};

}  // namespace moeconf::vllm
