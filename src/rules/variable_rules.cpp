#include "rules/rules.hpp"

namespace moeconf {

void checkVariables(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    const Node& buffer = role.env["HCCL_BUFFSIZE"];
    if (!buffer.isScalar() || countIn(buffer).above(0)) {
      continue;
    }
    findings.add("env-value", {buffer},
                 formatted("HCCL_BUFFSIZE must be a whole number of MiB, not {}", shown(buffer)));
  }
}

}  // namespace moeconf
