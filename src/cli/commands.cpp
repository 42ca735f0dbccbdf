#include "cli/commands.hpp"

#include "cli/shared_flags.hpp"

namespace moeconf::cli {

std::string Command::usage() const {
  return formatted("moeconf {} [OPTIONS] {}", name, operands.usage);
}

std::vector<FlagGroup> Command::flagGroups() const {
  std::vector<FlagGroup> groups{{"Options", ownFlags}};
  if (takesWorkloadFlags) {
    groups.push_back({"Workload options", workloadFlags()});
  }
  if (takesSpecFlags) {
    groups.push_back({"Spec options", specFlags()});
  }
  return groups;
}

std::vector<const Flag*> Command::flags() const {
  std::vector<const Flag*> all;
  for (const FlagGroup& group : flagGroups()) {
    for (const Flag& flag : group.flags) {
      all.push_back(&flag);
    }
  }
  return all;
}

std::span<const Command* const> commands() {
  static constexpr std::array kCommands{
      &kInitCommand,  &kModelsCommand,    &kPresetsCommand, &kResolveCommand, &kRenderCommand,
      &kCheckCommand, &kPreflightCommand, &kTriageCommand,  &kRulesCommand,   &kImportCommand,
      &kDiffCommand,  &kEstimateCommand,  &kPlanCommand,    &kSchemaCommand,  &kCompletionCommand};
  return kCommands;
}

Strings commandNames() {
  Strings names;
  for (const Command* command : commands()) {
    names.emplace_back(command->name);
  }
  return names;
}

const Command& commandNamed(std::string_view name) {
  for (const Command* command : commands()) {
    if (command->name == name) {
      return *command;
    }
  }
  throw Failure(
      formatted("there is no command {}; {}", inQuotes(name), suggestion(name, commandNames())));
}

}  // namespace moeconf::cli
