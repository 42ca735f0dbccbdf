#pragma once

#include <span>

#include "deployment/role.hpp"

// The proxies among vLLM-Ascend's examples.
namespace moeconf::vllm {

/// A proxy takes the endpoints of a role as `--NAME-hosts` and `--NAME-ports`.
struct ProxyList {
  RoleKind kind;
  std::string_view name;

  std::string hostsFlag() const { return formatted("{}-hosts", name); }
  std::string portsFlag() const { return formatted("{}-ports", name); }
};

struct ProxyProgram {
  /// Below `examples/`.
  std::string_view folder;
  std::string_view file;
  std::span<const ProxyList> lists;
};

inline constexpr std::array kSplitProxyLists{ProxyList{RoleKind::Prefill, "prefiller"},
                                             ProxyList{RoleKind::Decode, "decoder"}};
inline constexpr std::array kRankProxyLists{ProxyList{RoleKind::Mixed, "dp"}};
inline constexpr std::array kHybridProxyLists{ProxyList{RoleKind::Mixed, "server"}};

inline constexpr ProxyProgram kPullProxy{"disaggregated_prefill_v1",
                                         "load_balance_proxy_server_example.py", kSplitProxyLists};
inline constexpr ProxyProgram kLayerwiseProxy{
    kPullProxy.folder, "load_balance_proxy_layerwise_server_example.py", kSplitProxyLists};
inline constexpr ProxyProgram kRankProxy{"external_online_dp", "dp_load_balance_proxy_server.py",
                                         kRankProxyLists};
inline constexpr ProxyProgram kHybridProxy{"dynamic_bucket_load_balancer", "hybrid_proxy_server.py",
                                           kHybridProxyLists};

/// The lists that a proxy with these flags takes.
inline std::span<const ProxyList> proxyListsIn(const Node& flags) {
  for (const ProxyProgram& program : {kRankProxy, kHybridProxy}) {
    if (flags[program.lists.front().hostsFlag()].present()) {
      return program.lists;
    }
  }
  return kSplitProxyLists;
}

}  // namespace moeconf::vllm
