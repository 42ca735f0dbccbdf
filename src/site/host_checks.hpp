#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The rules that compare placed hosts with their deployment. Spare hosts are not checked.
namespace moeconf {

/// The rule `host-hardware`: all hosts are of the deployment's kind of hardware.
void checkHostHardware(const Deployment& deployment, const std::vector<Host>& hosts,
                       Findings& findings);

/// The rule `host-devices`: each host has the devices and the device addresses that its role uses.
void checkHostDevices(const Deployment& deployment, const std::vector<Host>& hosts,
                      Findings& findings);

}  // namespace moeconf
