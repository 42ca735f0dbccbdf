#include "runtimes/vllm/ray.hpp"

#include "document/launch_value.hpp"
#include "runtimes/vllm/flag_json.hpp"
#include "runtimes/vllm/launch_rules.hpp"
#include "runtimes/vllm/server_settings.hpp"
#include "site/address.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

constexpr Int kStockRayPort = 6379;
constexpr std::array<std::string_view, 2> kRayFlags{"distributed-executor-backend",
                                                    "data-parallel-backend"};

// Reading `ray start`.

bool hasWord(const ShellWords& words, std::string_view text) {
  return std::ranges::count(words, text, &ShellWord::text) > 0;
}

Node rayOption(const ShellWords& words, std::string_view flag) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    const ShellWord& word = words[index];
    if (word.text == flag && index + 1 < words.size()) {
      return words[index + 1].node();
    }
    if (word.text.starts_with(formatted("{}=", flag))) {
      return {word.text.substr(flag.size() + 1), word.origin};
    }
  }
  return {};
}

Text addressIn(const Node& value) {
  Text address(value);
  address.value = canonicalAddress(value.text());
  return address;
}

void readHead(RayNode& node, const Node& endpoint) {
  const std::string& text = endpoint.text();
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos) {
    node.headAddress = addressIn({text.substr(0, colon), endpoint.origin});
    node.headPort = countIn({text.substr(colon + 1), endpoint.origin});
  }
}

Count devicesOffered(const ShellCommand& command) {
  Findings ignored;
  Node resources = rayOption(command.words, "--resources");
  parseJsonValue(resources, "resources", ignored);
  if (resources["NPU"].present() || resources.isUnknown()) {
    return Count(firstPresent(resources["NPU"], resources));
  }

  const Text visible(command.env[kVisibleDevices]);
  return {visible ? std::optional(std::ssize(split(*visible, ", "))) : std::nullopt,
          visible.origin};
}

// The rules.

/// Null unless there is exactly one.
const RayNode* onlyHeadOf(const Launches& launches) {
  const std::vector<RayNode>& nodes = launches.rayNodes;
  const bool hasOne = std::ranges::count_if(nodes, &RayNode::isHead) == 1;
  return hasOne ? &*std::ranges::find_if(nodes, &RayNode::isHead) : nullptr;
}

void reportRayAlone(const RayNode& node, Findings& findings) {
  if (node.isExcerpt) {
    findings.skipped(formatted("the Ray node at {}", node.origin.describe()),
                     "put each node's commands in a script, and name them all");
    return;
  }

  findings
      .add("no-launch", {node.origin}, "this starts Ray, but no file here starts a server on it")
      .help("name the script that runs vllm serve too");
}

void rayClusterHead(const RayNode& worker, const RayNode& head, Findings& findings) {
  if (worker.headAddress && head.address && worker.headAddress.value != head.address.value) {
    // The head's host may have both addresses.
    findings
        .add("ray-cluster", {worker.headAddress},
             formatted("this node joins {}, but the head in {} has the address {}",
                       *worker.headAddress, head.origin.describe(), *head.address))
        .warningIf(true);
  } else if (worker.headPort && head.headPort && worker.headPort.value != head.headPort.value) {
    findings
        .add("ray-cluster", {worker.headPort},
             formatted("this node joins port {}, but the head in {} listens on {}",
                       *worker.headPort, head.origin.describe(), *head.headPort))
        .help(formatted("write port {} here", *head.headPort));
  }
}

/// A worker's script without an address of its own may be run on any number of hosts.
void rayClusterSize(const Process& server, const std::vector<RayNode>& nodes,
                    const Hardware* hardware, Findings& findings) {
  Int offered = 0;
  for (const RayNode& node : nodes) {
    const bool isOneHost = node.isHead || node.address || !node.place.empty();
    const bool hasAll = !node.devices.given() && hardware != nullptr;
    if (!isOneHost || (!node.devices && !hasAll)) {
      return;
    }
    offered += hasAll ? hardware->devicesPerNode : std::clamp<Int>(*node.devices, 0, kMaxNodes);
  }

  const Count needed = product({server.dp, server.groupDevices});
  if (nodes.size() > 1 && needed.above(offered)) {
    findings
        .add("ray-cluster", {needed},
             formatted("the server needs {} devices, but its {} Ray nodes have {}", *needed,
                       nodes.size(), offered))
        .warningIf(true)
        .help("the server waits for ever unless other scripts join more nodes");
  }
}

// The processes that a spec would start.

Count degreeOf(const Process& process, std::string_view flag) {
  Count degree = countIn(otherFlag(process, flag));
  degree.fill(1);
  return degree;
}

Process followerOn(const RayNode* node, const Process& leader, Int rank) {
  Process follower = leader;
  follower.headless = {true, leader.origin};
  follower.place = formatted("Ray node {}", rank);
  follower.address.clear();
  if (node == nullptr) {
    return follower;
  }

  Node env = *leader.env;
  Node own = node->env;
  const Node placement = takePlacementVariables(own);
  mergeVariables(env, own);

  follower.file = node->file;
  follower.env = std::make_shared<const Node>(std::move(env));
  follower.nic = {};
  Findings reportedAlready;
  readPlacementVariables(follower, {.own = placement, .shared = placement}, reportedAlready);

  follower.address = node->address.valueOr("");
  follower.addressOrigin = node->address.origin;
  return follower;
}

/// `ranks` is the number of dp ranks on each node, or 0 where one rank needs several nodes.
void joinLeader(Process& process, const Text& leader, Int nodes, Int rank, Int ranks) {
  const Origin& origin = process.origin;
  if (ranks == 0) {
    process.nodes = {nodes, origin};
    process.nodeRank = {rank, origin};
    process.masterAddress = leader;
    return;
  }

  process.localRanks = {ranks, origin};
  process.startRank = rank > 0 ? Count(rank * ranks, origin) : Count();
  process.dpAddress = leader;
}

}  // namespace

bool startsRay(const ShellWords& words) {
  return words.size() > 2 && words[1].text == "start" && namesProgram(words.front(), "ray");
}

std::optional<RayNode> rayNodeOf(const ShellCommand& command, const std::string& file) {
  const ShellWords& words = command.words;
  if (!startsRay(words)) {
    return std::nullopt;
  }

  RayNode node{.origin = words.front().origin,
               .file = file,
               .place = command.site ? command.site->host : "",
               .isExcerpt = command.isExcerpt,
               .isHead = hasWord(words, "--head"),
               .address = addressIn(command.env[kOwnAddressVariable]),
               .devices = devicesOffered(command),
               .env = command.env};
  if (const Text named = addressIn(rayOption(words, "--node-ip-address"))) {
    node.address = named;
  }

  if (node.isHead) {
    node.headPort = countIn(rayOption(words, "--port"));
    node.headPort.fill(kStockRayPort);
  } else {
    readHead(node, rayOption(words, "--address"));
  }
  return node;
}

bool runsOnRay(const Process& process) {
  return std::ranges::any_of(
      kRayFlags, [&](std::string_view flag) { return otherFlag(process, flag).text() == "ray"; });
}

void checkRayCluster(const Launches& launches, const Deployment& known, Findings& findings) {
  if (!launches.rayNodes.empty() && launches.processes.empty()) {
    reportRayAlone(launches.rayNodes.front(), findings);
  }

  const RayNode* head = onlyHeadOf(launches);
  if (head == nullptr) {
    return;
  }

  for (const RayNode& node : launches.rayNodes) {
    if (!node.isHead) {
      rayClusterHead(node, *head, findings);
    }
  }
  if (launches.processes.size() == 1 && runsOnRay(launches.processes.front())) {
    rayClusterSize(launches.processes.front(), launches.rayNodes, known.hardware, findings);
  }
}

void spreadOverRayNodes(Launches& launches, const Deployment& known) {
  if (launches.processes.size() != 1 || !runsOnRay(launches.processes.front())) {
    return;
  }
  Process leader = launches.processes.front();

  std::vector<const RayNode*> workers;
  for (const RayNode& node : launches.rayNodes) {
    if (!node.isHead) {
      workers.push_back(&node);
    }
  }

  const Count dp = degreeOf(leader, "data-parallel-size");
  const Count devices = product({dp, degreeOf(leader, "tensor-parallel-size"),
                                 degreeOf(leader, "pipeline-parallel-size"),
                                 degreeOf(leader, "prefill-context-parallel-size")});
  const Int needed = devices && known.hardware != nullptr
                         ? divideRoundingUp(*devices, known.hardware->devicesPerNode)
                         : 1;
  const Int nodes = std::max(needed, std::ssize(workers) + 1);
  if (!devices || nodes == 1 || nodes > kMaxNodes || *devices % nodes != 0) {
    return;
  }

  Node flags = *leader.flags;
  flags.eraseIf([](const Node& flag) { return holds(kRayFlags, flag.key()); });
  leader.flags = std::make_shared<const Node>(std::move(flags));

  if (const RayNode* head = onlyHeadOf(launches); head != nullptr && leader.address.empty()) {
    leader.address = head->address.valueOr("");
    leader.addressOrigin = head->address.origin;
  }
  const Text address(leader.address.empty() ? std::nullopt : std::optional(leader.address),
                     leader.origin);

  launches.processes.clear();
  for (Int rank = 0; rank < nodes; ++rank) {
    const RayNode* node =
        rank > 0 && rank <= std::ssize(workers) ? *(workers.begin() + rank - 1) : nullptr;
    Process& process =
        launches.processes.emplace_back(rank == 0 ? leader : followerOn(node, leader, rank));
    joinLeader(process, address, nodes, rank, *dp % nodes == 0 ? *dp / nodes : 0);
  }
}

}  // namespace moeconf::vllm
