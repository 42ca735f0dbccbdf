#pragma once

#include "runtimes/vllm/host_layout.hpp"

// What single processes and the proxy have beyond their role's values. `import` needs all of it,
// and `diff` what is unusual.
namespace moeconf::vllm {

/// The tree that `kRecordsKey` describes.
Node recordsOf(const HostLayout& layout, const Launches& launches, const Files& files);

/// Its member `proxy`. Without a script for the proxy, only the lists are known. Absent unless
/// there are both prefill and decode, or mixed servers and a proxy for them.
Node proxyRecord(const HostLayout& layout, const Launches& launches, const Files& files);

/// A flag's key in a record.
std::string flagPointer(std::string_view name);
/// An address or an interface in a record. One that a script does not tell is left to the spec.
Node ofHost(const Text& value);

/// Replaces the deployment's records by what they mean: the values that do not follow from its
/// ports and sizes.
void keepMeaningOfRecords(Deployment& deployment);

}  // namespace moeconf::vllm
