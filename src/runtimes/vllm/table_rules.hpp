#pragma once

#include "runtimes/vllm/relations.hpp"
#include "runtimes/vllm/settings.hpp"

// The rules that the tables under configs/runtimes/vllm/ drive.
namespace moeconf::vllm {

// option_name_rules.cpp

/// The names and values of some of the settings' flags, with the keys inside them.
void checkFlags(const Node& flags, const Settings& settings, Findings& findings);
void checkVariableNames(const Settings& settings, Findings& findings);

// option_value_rules.cpp

/// `rule` is the id of the findings. Returns false if the value does not have the row's type.
bool checkValue(const Node& value, const OptionRow& row, RuleId rule, const Settings& settings,
                Findings& findings);

/// Whether the word is one of the row's choices in other releases, and surely not in this one.
bool cameLaterOrWent(std::string_view word, const OptionRow& row, const Release& release);

// relation_rules.cpp

/// An error or a warning that a relation would give.
struct Conflict {
  /// The table's name of the value that it speaks of.
  std::string subject;
  /// Completes a sentence that ends in "which".
  std::string which;
};

std::vector<Conflict> conflictsOf(const Settings& settings);

void checkRelations(std::span<const Relation> relations, const Settings& settings,
                    Findings& findings);

// release_wording.cpp

/// "release 0.23", or "vLLM" where the table does not have the release.
std::string releaseTitle(const Settings& settings);
/// Why a finding that depends on the release is only a warning.
std::string doubtAbout(const Settings& settings);
/// For something that the release lacks: which releases have it.
std::string whereItExists(Version first, std::optional<Version> last, const Settings& settings);

}  // namespace moeconf::vllm
