#pragma once

#include "launch/runtime.hpp"

namespace moeconf::mindie {

const Runtime& runtime();

// The parts behind that runtime.
void complete(Deployment& deployment, Findings& findings);
std::optional<std::string> typedKeyFor(std::string_view pointer);
LaunchPlan plan(const Deployment& deployment, Findings& findings);
std::vector<PortRange> portsOf(const Deployment& deployment, const Role& role,
                               NodePosition position);
bool isServerConfig(const Node& tree);
bool isRankTable(const Node& tree);
std::vector<Deployment> readMixed(const Files& files, const ReadContext& context);
/// Python reads a deploy script's files, and is stricter than the server.
enum class ReadBy { Server, Python };
/// A file's mode and encoding.
void checkStorage(const File& file, ReadBy readBy, const ReadContext& context);
void addSpecKeys(const Deployment& deployment, Node& spec);
void keepMeaning(Deployment& deployment);
void tune(Deployment& deployment, const Reader& reader);
void checkParallelism(const Deployment& deployment, Findings& findings);
void checkOptions(const Deployment& deployment, const Role& role, const Reader& reader,
                  Findings& findings);
void checkPlugins(const Deployment& deployment, Findings& findings);
void checkLengths(const Deployment& deployment, Findings& findings);
void checkServer(const Deployment& deployment, const Role& role, const Reader& reader,
                 Findings& findings);

/// The seconds that an answer of this length may take, at 20 tokens a second.
constexpr Int secondsFor(Int tokens) {
  return std::min<Int>(divideRoundingUp(tokens, 20), 65535);
}

}  // namespace moeconf::mindie
