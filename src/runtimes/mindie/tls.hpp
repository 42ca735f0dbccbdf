#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The spec's `tls`, in the two forms that MindIE's files have for it.
namespace moeconf::mindie {

/// user_config.json's `tls_config`.
Node splitTls(const Deployment& deployment);
/// The reverse, for `import`. Absent where the file has the stock values.
Node tlsInSpec(const Deployment& deployment, const Node& config);
/// Sets the switches and files of a config.json that holds the stock values.
void writeMixedTls(Node& config, const Node& tls, Findings& findings);

}  // namespace moeconf::mindie
