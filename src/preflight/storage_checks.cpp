// Mounts, the log folder and shared memory.
#include "document/path.hpp"
#include "launchers/containers/container.hpp"
#include "preflight/inspection.hpp"

namespace moeconf::preflight {
namespace {

void checkMountSource(const Mount& mount, Inspection& host) {
  const PathInfo source = host.machine.look(mount.hostPath);
  if (source.kind == PathInfo::Kind::Hidden) {
    host.skipUnreadable(mount.hostPath);
  }
  if (source.kind != PathInfo::Kind::Missing) {
    return;
  }

  host.findings
      .add("host-mount", {atPath(mount.hostPath)},
           formatted("the container mounts {}, which {}", mount.hostPath,
                     source.isLink ? "is a link without a target" : "this host does not have"))
      .note(mount.origin.fromUser() ? "it is named at " + mount.origin.describe() : "")
      .help(mount.origin.standing > Standing::Preset
                ? "mount or copy it there, or correct the path"
                : "it comes with the driver; if it lies elsewhere, link to it from there");
  host.missingPaths.push_back(mount.hostPath);
}

/// For a folder that is made at the start if it is not there.
void checkFolderToMake(const std::string& folder, Inspection& host) {
  std::string nearest = normalPath(folder);
  while (host.machine.look(nearest).kind == PathInfo::Kind::Missing && nearest != "/") {
    nearest = parentPath(nearest);
  }

  const PathInfo info = host.machine.look(nearest);
  if (info.kind == PathInfo::Kind::Hidden) {
    host.skipUnreadable(folder);
  } else if (info.kind != PathInfo::Kind::Folder) {
    // A container may mount a single file.
    if (!host.use.container || nearest != normalPath(folder)) {
      host.findings
          .add("host-mount", {atPath(nearest)},
               formatted("the servers write into {}, but {} is no folder", folder, nearest))
          .help("move that file away, or choose another path");
    }
  } else if (!host.use.container && !host.machine.mayWrite(nearest)) {
    host.findings
        .add("host-mount", {atPath(nearest)},
             formatted("the servers write into {}, and this user may not", folder))
        .warningIf(true)
        .help("give that folder to the user of the servers, or choose another logPath");
  }
}

}  // namespace

void checkMounts(Inspection& host) {
  if (!host.use.container) {
    if (const Text& logs = host.deployment.logPath; logs && logs->starts_with('/')) {
      checkFolderToMake(*logs, host);
    }
    return;
  }

  for (const Mount& mount : host.use.container->mounts) {
    // Any other source is the rendered folder itself, or a volume.
    if (!mount.hostPath.starts_with('/') || host.isKnownMissing(mount.hostPath)) {
      continue;
    }

    if (mount.isCreated) {
      checkFolderToMake(mount.hostPath, host);
    } else {
      checkMountSource(mount, host);
    }
  }
}

void checkSharedMemory(Inspection& host) {
  // A container's own size is in its files, where `check` has seen it.
  if (host.use.container && !host.use.container->usesHostsSharedMemory) {
    return;
  }

  const std::string& folder = hostFact("sharedMemory");
  const std::optional<Space> space = host.machine.space(folder);
  if (!space) {
    host.skipUnreadable(folder);
    return;
  }

  const Int free = host.stillRunning.servers ? space->totalBytes : space->freeBytes;
  const Int needed = host.use.sharedMemoryBytes;
  const Int usual = containers::leastUsualSharedMemory();
  const bool isRefused = free <= needed;
  if (!isRefused && space->totalBytes >= usual) {
    return;
  }

  const auto mebibytes = [](Int bytes) { return bytes / kBytesPerMebibyte; };
  host.findings
      .add("shared-memory", {atPath(folder)},
           formatted("{} has {} MiB free of {}, but {} {} MiB", folder, mebibytes(free),
                     mebibytes(space->totalBytes),
                     isRefused ? "the servers need more than" : "the vendor gives at least",
                     mebibytes(isRefused ? needed : usual)))
      .warningIf(!isRefused)
      .help(space->totalBytes > needed && isRefused
                ? "remove the files that earlier servers left there"
                : formatted("give it {}g or more: with --shm-size for a container, and otherwise "
                            "with mount -o remount,size",
                            needed / kBytesPerGibibyte + 1));
}

}  // namespace moeconf::preflight
