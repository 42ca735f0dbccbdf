#pragma once

#include "engines/engine.hpp"

// What the engines' writers and readers share.
namespace moeconf {

/// For a key that the file must have: `Unknown` if the fact is not given, as when `resolve` runs
/// without a name.
template <class T>
Node needed(const Fact<T>& fact) {
  return fact.given() ? fact.node() : Node(Node::Kind::Unknown, Origin::engineDefault());
}

/// A value that follows from a fact; `Unknown` if the fact is.
template <class T, class Function>
Node following(const Fact<T>& fact, Function function) {
  return fact ? Node(function(*fact)).stamped(fact.origin.derived())
              : Node(Node::Kind::Unknown, Origin::engineDefault());
}

/// Reports a value that the user set and this target cannot express.
void refuse(const Origin& origin, std::string_view key, std::string_view target,
            std::string alternative, Findings& findings);
/// The spec's spelling of a role's typed field.
std::optional<std::string> roleFieldNamed(std::string_view key);
/// Reports options that the spec has its own keys for, and removes them.
void refuseTypedOptions(Role& role, const Engine& engine, Findings& findings);
/// Removes a default that the user's layout rules out, and says so.
void dropDefault(Node& options, std::string_view pointer, const Role& role,
                 std::string_view because, Findings& findings);

/// Merges the sections of a defaults file that apply, in the order of `layers`.
Node layered(const Node& defaults, Words layers, std::string_view section);

/// `hosts/<name>/<file>`.
std::string hostFile(const Host& host, std::string_view file);
bool isHostFolder(const std::string& folder);
/// The first lines of a start script: what it is for, and the loading of the `env` file beside it.
/// `setUp` runs before that loading.
std::string scriptPrologue(const Node& about, std::string_view setUp = {});
/// How to get the rendered folder to where the deploy script, run in `tools`, looks for it.
std::string copyStep(const Deployment& deployment, const std::string& folder,
                     std::string_view tools);
/// How to get a host's folder into a container and start it.
Strings hostSteps(const Deployment& deployment, const std::string& folder);

/// What one host's files have in place of the first host's, by dotted path; absent if they agree.
Node departures(const Node& first, const Node& own);

/// The environment file among `files` that goes with `config`: the one of this name, the only one,
/// or its neighbour.
const File* companionOf(const File& config, const std::vector<const File*>& candidates,
                        std::string_view name);
/// Reads a JSON file that another one names, if it is there.
std::optional<File> readIfPresent(const std::string& path, const ReadContext& context);
/// A script's word that names this program, with or without its folder.
bool namesProgram(const Node& word, std::string_view program);
/// Whether a script that was read has a command that launches this engine.
bool scriptLaunches(const File& script, const Engine& engine);
/// A process gets each variable as text, however a file wrote it.
Node variablesAsText(Node env);

/// The sizes and names that MindIE's and PyMotor's deploy scripts take under the same keys.
/// `prefix` is `p`, `d` or `hybrid`.
void writePodCounts(Node& deploy, std::string_view prefix, const Role& role);
void takePodCounts(Node& deploy, std::string_view prefix, Role& role);
void writeJobFacts(Node& deploy, const Deployment& deployment);
void takeJobFacts(Node& deploy, Deployment& deployment);

}  // namespace moeconf
