// config.json, the rank tables, and each host's folder.
#include <span>

#include "catalog/catalog.hpp"
#include "document/path.hpp"
#include "engines/common.hpp"
#include "engines/mindie/mindie.hpp"
#include "engines/mindie/rank_table.hpp"
#include "engines/mindie/server_config.hpp"
#include "engines/mindie/tls.hpp"

namespace moeconf::mindie {
namespace {

Node serverConfig(const Deployment& deployment, Findings& findings) {
  const Role& role = deployment.roles.front();
  Node config = stockConfig(deployment);
  writeServerConfig(config, deployment, role);
  writeMixedTls(config, deployment.tls, findings);
  Node& server = *config.find("ServerConfig");
  const Count& port = deployment.ports.http;
  server.set("port", port.node());
  if (port.origin.fromUser()) {
    // The two others follow, so that several services can share a host.
    const Int step = port.above(kLastPort - 2) ? -1 : 1;
    server.set("managementPort", following(port, [&](Int first) { return first + step; }));
    server.set("metricsPort", following(port, [&](Int first) { return first + 2 * step; }));
  }
  if (const Int seconds = secondsFor(role.maxSeqLen.valueOr(0));
      seconds > server["e2eTimeout"].integer()) {
    server.set("e2eTimeout", {seconds, role.maxSeqLen.origin.derived()});
  }
  config.setAt("/BackendConfig/multiNodesInferPort", deployment.ports.rpc.node());
  return config;
}

Node configFor(const Host& host, Node config) {
  config.setAt("/ServerConfig/ipAddress", host.address.node());
  config.setAt("/ServerConfig/managementIpAddress", host.address.node());
  return config;
}

/// `table` is empty for an instance of one node.
Node envFor(const Host& host, const Deployment& deployment, const std::string& table) {
  const Role& role = deployment.roles.front();
  Node env = Node::object(
      {{"MIES_CONTAINER_IP", host.address.node()}, {"MINDIE_LOG_PATH", deployment.logPath.node()}});
  if (!table.empty()) {
    const std::string path = joinPath(deployment.deployDir.valueOr("."), table);
    // Releases up to 2.0 read the name without underscores.
    merge(env, Node::object({{"RANK_TABLE_FILE", path},
                             {"RANKTABLEFILE", path},
                             {"MASTER_IP", host.masterAddress},
                             {"WORLD_SIZE", role.devices().node()}}));
  }
  env.set("GLOO_SOCKET_IFNAME", host.nic.node());
  merge(env, role.env);
  return env;
}

std::string printStartScript(const Node& tree) {
  return scriptPrologue(tree["about"], builtInText("runtimes/mindie/set_up.sh")) +
         std::string(builtInText("runtimes/mindie/start.sh"));
}

}  // namespace

Files writeMixed(const Deployment& deployment, Findings& findings) {
  const Role& role = deployment.roles.front();
  const Node config = serverConfig(deployment, findings);
  Files files{{"config.json", FileFormat::Json,
               deployment.hosts.empty() ? config : configFor(deployment.hosts.front(), config)}};
  const auto size = static_cast<std::size_t>(*role.nodesPerInstance);
  for (std::size_t first = 0; first < deployment.hosts.size(); first += size) {
    const std::span hosts = std::span(deployment.hosts).subspan(first, size);
    std::string table;
    if (size > 1) {
      table =
          role.instances.is(1) ? "ranktable.json" : formatted("ranktable-{}.json", first / size);
      if (Node ranks = writeRankTable(hosts, deployment); ranks.present()) {
        files.push_back({table, FileFormat::Json, std::move(ranks)});
      }
    }
    for (const Host& host : hosts) {
      const std::string about =
          formatted("Starts MindIE on {}: node {} of instance {} of {}.", host.name, host.nodeRank,
                    *host.instance, deployment.name.valueOr("the deployment"));
      files.push_back({hostFile(host, "config.json"), FileFormat::Json, configFor(host, config)});
      files.push_back({hostFile(host, "env"), FileFormat::Env, envFor(host, deployment, table)});
      files.push_back({hostFile(host, "start.sh"), FileFormat::Script,
                       Node::object({{"about", about}}), printStartScript});
    }
  }
  return files;
}

}  // namespace moeconf::mindie
