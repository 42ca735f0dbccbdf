#pragma once

#include "engines/engine.hpp"

namespace moeconf::mindie {

const Engine& engine();

// The parts behind that engine.
void complete(Deployment& deployment, Findings& findings);
std::optional<std::string> typedKeyFor(std::string_view pointer);
Files writeSplit(const Deployment& deployment, Findings& findings);
Files writeMixed(const Deployment& deployment, Findings& findings);
bool isUserConfig(const Node& tree);
bool isEnvConfig(const Node& tree);
bool isServerConfig(const Node& tree);
bool isRankTable(const Node& tree);
std::vector<Deployment> readSplit(const Files& files, const ReadContext& context);
std::vector<Deployment> readMixed(const Files& files, const ReadContext& context);
/// A file's mode and encoding.
void checkStorage(const File& file, const ReadContext& context);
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
void checkCluster(const Deployment& deployment, Findings& findings);

/// The coordinator's stock 12 GiB must hold 1.2 × this many requests of 1 MiB.
inline constexpr Int kMostRequests = 10240;
/// Above this many tokens, the vendor turns MTP off.
inline constexpr Int kLongestWithMtp = 68000;
/// The seconds that an answer of this length may take, at 20 tokens a second.
constexpr Int secondsFor(Int tokens) {
  return std::min<Int>(divideRoundingUp(tokens, 20), 65535);
}

inline std::string_view podPrefix(RoleKind role) {
  return role == RoleKind::Prefill ? "p" : "d";
}

}  // namespace moeconf::mindie
