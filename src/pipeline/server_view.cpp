#include "pipeline/server_view.hpp"

#include <sstream>

#include "preflight/server_paths.hpp"

namespace moeconf {

std::optional<std::string> ServerView::onHost(const std::string& path) const {
  if (!path.starts_with('/')) {
    return std::nullopt;
  }

  const auto ifThere = [&](const std::string& seen) {
    const std::optional<std::string> mapped = preflight::pathOnHost(seen, use_);
    return mapped && machine_.status(*mapped) ? mapped : std::nullopt;
  };

  // The rules are to see that a file is a link, so its target comes second.
  const std::optional<std::string> direct = ifThere(path);
  return direct ? direct : ifThere(preflight::resolvedForServer(path, use_, machine_));
}

OpenedFile ServerView::open(const std::string& path) const {
  if (const auto mapped = onHost(path)) {
    return machine_.open(*mapped);
  }
  if (own_.status(path)) {
    return own_.open(path);
  }

  if (!pipedTexts_.contains(path)) {
    OpenedFile opened = own_.open(path);
    if (!opened.stream) {
      return opened;
    }
    readUpTo(*opened.stream, kMaxFileBytes, pipedTexts_[path]);
  }
  return {.stream = std::make_unique<std::istringstream>(pipedTexts_.at(path))};
}

std::optional<FileStatus> ServerView::status(const std::string& path) const {
  const auto mapped = onHost(path);
  return mapped ? machine_.status(*mapped) : own_.status(path);
}

Strings ServerView::list(const std::string& folder) const {
  const auto mapped = onHost(folder);
  return mapped ? machine_.list(*mapped) : own_.list(folder);
}

std::optional<std::string> ServerView::obstacle(const std::string& path) const {
  const auto mapped = onHost(path);
  return mapped ? machine_.obstacle(*mapped) : own_.obstacle(path);
}

}  // namespace moeconf
