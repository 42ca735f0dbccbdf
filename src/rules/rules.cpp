#include "rules/rules.hpp"

namespace moeconf {

// The order matters. Of several findings that blame the same value, the first is kept, so a cause
// must be checked before its effects.
void checkAllRules(const Deployment& deployment, const std::function<void()>& checkRuntimeRules,
                   Findings& findings) {
  checkRelease(deployment, findings);
  checkLayout(deployment, findings);
  checkRuntimeRules();
  checkMounts(deployment, findings);
  checkVariables(deployment, findings);
  checkModel(deployment, findings);
  checkMemory(deployment, findings);
  checkNames(deployment, findings);
}

}  // namespace moeconf
