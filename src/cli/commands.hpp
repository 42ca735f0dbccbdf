#pragma once

#include <limits>
#include <span>

#include "cli/exit.hpp"
#include "cli/flag.hpp"

namespace moeconf::cli {

class Session;

/// The words of a command line that are not flags.
struct Operands {
  static constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

  /// As the usage line shows them.
  std::string_view usage;
  std::size_t most = 0;
  /// The words that a shell offers. Without them, it offers file names.
  Strings (*completions)() = nullptr;
};

struct FlagGroup {
  std::string_view title;
  std::span<const Flag> flags;
};

/// To add a command, define one of these in a file of its own, and list it in commands.cpp.
struct Command {
  std::string_view name;
  std::string_view summary;
  Operands operands;
  std::string_view example;

  std::span<const Flag> ownFlags;
  bool takesWorkloadFlags = false;
  bool takesSpecFlags = false;

  Exit (*run)(Session& session) = nullptr;

  /// `moeconf render [OPTIONS] [SPEC...]`.
  std::string usage() const;
  std::vector<FlagGroup> flagGroups() const;
  /// The flags of all its groups.
  std::vector<const Flag*> flags() const;
};

extern const Command kInitCommand;
extern const Command kModelsCommand;
extern const Command kPresetsCommand;
extern const Command kResolveCommand;
extern const Command kRenderCommand;
extern const Command kCheckCommand;
extern const Command kPreflightCommand;
extern const Command kTriageCommand;
extern const Command kRulesCommand;
extern const Command kImportCommand;
extern const Command kDiffCommand;
extern const Command kEstimateCommand;
extern const Command kPlanCommand;
extern const Command kSchemaCommand;
extern const Command kCompletionCommand;

/// In the order of the help.
std::span<const Command* const> commands();
Strings commandNames();
/// Throws `Failure` if there is none.
const Command& commandNamed(std::string_view name);

}  // namespace moeconf::cli
