#pragma once

#include "shell/branches.hpp"
#include "shell/shell.hpp"
#include "shell/tokens.hpp"

namespace moeconf::shell {

/// Collects the wanted commands, and follows the operators between commands. These decide which
/// commands run in the background and which may not run at all.
class CommandList {
 public:
  explicit CommandList(Branches& branches) : branches_(branches) {}

  void add(ShellCommand command) { commands_.push_back(std::move(command)); }
  /// Takes an operator that ends a command.
  void separate(Token::Kind separator);

  std::vector<ShellCommand> take() { return std::move(commands_); }

 private:
  void sendListToBackground();
  void continueChain();
  void endChain();
  void endList();
  void openSubshell();
  void closeSubshell();

  Branches& branches_;
  std::vector<ShellCommand> commands_;
  /// The first command that an `&` would send to the background.
  std::size_t listStart_ = 0;
  /// The first command of each open subshell.
  std::vector<std::size_t> subshellStarts_;
  /// True after `&&` or `||`, until the chain ends.
  bool inChain_ = false;
};

}  // namespace moeconf::shell
