#pragma once

#include "pipeline/import_host_changes.hpp"

namespace moeconf {

/// What the user's files for containers have, and those that a spec renders do not.
HostChanges findContainerChanges(const Subject& subject, const HostMatch& match,
                                 const Compiled& rendered, Losses& losses);

}  // namespace moeconf
