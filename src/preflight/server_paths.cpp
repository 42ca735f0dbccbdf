#include "preflight/server_paths.hpp"

#include "document/path.hpp"

namespace moeconf::preflight {
namespace {

bool nameMatches(std::string_view name, std::string_view pattern) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) {
    return name == pattern;
  }

  const std::string_view start = pattern.substr(0, star);
  const std::string_view end = pattern.substr(star + 1);
  return !name.starts_with('.') && name.starts_with(start) &&
         name.substr(start.size()).ends_with(end);
}

/// Nothing unless the mount is at the path or above it.
std::optional<std::string> throughMount(std::string_view path, const Mount& mount) {
  const auto parts = split(path, "/");
  const auto mountParts = split(mount.containerPath, "/");
  if (mountParts.size() > parts.size() ||
      !std::equal(mountParts.begin(), mountParts.end(), parts.begin(), nameMatches)) {
    return std::nullopt;
  }

  std::string onHost = mount.hostPath;
  for (std::size_t index = mountParts.size(); index < parts.size(); ++index) {
    onHost = joinPath(onHost, parts[index]);
  }
  return onHost;
}

/// If a mount's source is a link, the host has followed it.
bool isMountPoint(const std::string& path, const HostUse& use) {
  const auto isThere = [&](const Mount& mount) { return normalPath(mount.containerPath) == path; };
  return use.container && std::ranges::any_of(use.container->mounts, isThere);
}

}  // namespace

std::optional<std::string> pathOnHost(std::string_view path, const HostUse& use) {
  const std::string normal = normalPath(path);
  if (!use.container) {
    return normal;
  }

  // The deepest mount hides the others.
  std::optional<std::string> found;
  std::size_t deepest = 0;
  for (const Mount& mount : use.container->mounts) {
    std::optional<std::string> onHost = throughMount(normal, mount);
    if (onHost && mount.containerPath.size() >= deepest) {
      deepest = mount.containerPath.size();
      found = mount.hostPath.starts_with('/') ? std::move(onHost) : std::nullopt;
    }
  }
  return found;
}

std::string resolvedForServer(std::string_view path, const HostUse& use, const Machine& machine) {
  // Linux gives up after as many.
  constexpr int kMostLinks = 40;

  // The parts that remain, the next one last.
  Strings parts;
  const auto putInFront = [&](std::string_view more) {
    const auto names = split(more, "/");
    parts.insert(parts.end(), names.rbegin(), names.rend());
  };
  putInFront(path);

  std::string done = "/";
  for (int links = 0; !parts.empty();) {
    const std::string next = normalPath(joinPath(done, parts.back()));
    parts.pop_back();

    const std::optional<std::string> onHost = pathOnHost(next, use);
    const bool mayBeLink = onHost && !isMountPoint(next, use) && links < kMostLinks;
    if (const auto target = mayBeLink ? machine.linkTarget(*onHost) : std::nullopt) {
      ++links;
      putInFront(*target);
      done = target->starts_with('/') ? "/" : done;
    } else {
      done = next;
    }
  }
  return done;
}

Strings pathsMatching(std::string_view pattern, const Machine& machine) {
  Strings paths{"/"};
  for (const std::string_view part : split(pattern, "/")) {
    Strings longer;
    for (const std::string& folder : paths) {
      const Strings names = contains(part, "*") ? machine.list(folder) : Strings{std::string(part)};
      for (const std::string& name : names) {
        if (nameMatches(name, part)) {
          longer.push_back(joinPath(folder, name));
        }
      }
    }
    paths = std::move(longer);
  }
  return paths;
}

}  // namespace moeconf::preflight
