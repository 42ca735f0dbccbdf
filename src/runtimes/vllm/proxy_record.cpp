#include "document/path.hpp"
#include "runtimes/host_folders.hpp"
#include "runtimes/vllm/command_line.hpp"
#include "runtimes/vllm/host_records.hpp"
#include "runtimes/vllm/proxy_programs.hpp"
#include "runtimes/vllm/role_settings.hpp"

namespace moeconf::vllm {
namespace {

/// The proxy takes each list under a singular name too.
bool isProxyList(std::string_view flag, std::span<const ProxyList> lists) {
  return std::ranges::any_of(lists, [&](const ProxyList& list) {
    const Strings names{list.hostsFlag(), list.portsFlag()};
    return holds(names, flag) || holds(names, formatted("{}s", flag));
  });
}

/// The lists of a proxy that reaches every process.
void recordServedEndpoints(Node& record, const ProxyList& list, const HostLayout& layout) {
  Node hosts = Node::array();
  Node ports = Node::array();
  for (const ScriptHost& each : layout.hosts) {
    for (const Process* process : each.processes) {
      if (process->kind == list.kind && process->headless.is(false)) {
        hosts.push(hostId(each.host));
        ports.push(process->port.node());
      }
    }
  }

  const bool areKnown = std::ranges::all_of(ports, &Node::isScalar);
  record.set(flagPointer(list.hostsFlag()), areKnown ? std::move(hosts) : leftToSpec());
  record.set(flagPointer(list.portsFlag()), areKnown ? std::move(ports) : leftToSpec());
}

Node listedValues(const Node& flags, std::string_view plural) {
  const Node& values = firstPresent(flags[plural], flags[plural.substr(0, plural.size() - 1)]);
  return values.isScalar() ? Node::array({values}).stamped(values.origin) : values;
}

/// The file name of the first proxy's program.
Node proxyProgram(const Files& files) {
  const auto isProgram = [](const ShellWord& word) { return word.text.ends_with(".py"); };

  for (const File& file : files) {
    if (file.format == FileFormat::Script && file.tree["program"].present()) {
      return file.tree["program"];
    }
    for (const ShellCommand& command : file.commands) {
      const auto program = std::ranges::find_if(command.words, isProgram);
      if (program != command.words.end() && runsProxy(command.words)) {
        return {baseName(program->text), program->origin};
      }
    }
  }
  return leftToSpec();
}

bool hasAllSides(const HostLayout& layout, std::span<const ProxyList> lists) {
  return std::ranges::all_of(lists, [&](const ProxyList& list) {
    const auto isOfSide = [&](const Instance& each) { return each.front()->kind == list.kind; };
    return std::ranges::any_of(layout.instances, isOfSide);
  });
}

}  // namespace

Node proxyRecord(const HostLayout& layout, const Launches& launches, const Files& files) {
  const std::span<const ProxyList> lists =
      launches.proxies.empty() ? kSplitProxyLists : proxyListsIn(launches.proxies.front().flags);
  if (!hasAllSides(layout, lists)) {
    return {};
  }

  Node record = Node::object({{"/program", proxyProgram(files)}});
  for (const ProxyList& list : lists) {
    recordServedEndpoints(record, list, layout);
  }

  if (launches.proxies.empty()) {
    record.set(flagPointer("host"), leftToSpec());
    record.set(flagPointer("port"), leftToSpec());
    return record;
  }

  const Proxy& proxy = launches.proxies.front();
  record.origin = record["/program"].origin;
  for (const Node& flag : proxy.flags) {
    if (!isProxyList(flag.key(), lists)) {
      record.set(flagPointer(flag.key()), flag);
    }
  }
  if (const Text host(proxy.flags["host"]); host) {
    record.set(flagPointer("host"), ofHost(host));
  }

  // The order of the endpoints means nothing, so the proxy's own lists count only if they have
  // gaps.
  if (proxy.gaps.present()) {
    for (const ProxyList& list : lists) {
      record.set(flagPointer(list.hostsFlag()), listedValues(proxy.flags, list.hostsFlag()));
      record.set(flagPointer(list.portsFlag()), listedValues(proxy.flags, list.portsFlag()));
    }
  }
  return record;
}

}  // namespace moeconf::vllm
