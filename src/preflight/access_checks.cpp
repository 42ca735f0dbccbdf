// The files that a runtime demands, with their owners and modes.
#include "document/path.hpp"
#include "preflight/inspection.hpp"
#include "preflight/server_paths.hpp"
#include "runtimes/runtimes.hpp"

namespace moeconf::preflight {
namespace {

constexpr Int kRoot = 0;

/// The files that have the same fault, which one command mends.
struct Fault {
  enum class Kind { Missing, Link, Owner, Mode };

  Kind kind = Kind::Missing;
  const NeededFile* file = nullptr;
  /// Of the first path.
  PathInfo info;
  Strings paths;
};

class AccessCheck {
 public:
  /// The vendors' images run as root.
  explicit AccessCheck(Inspection& host)
      : host_(host), user_(host.use.container ? kRoot : host.machine.userId()) {}

  void run() {
    std::vector<NeededFile> files = host_.use.files;
    for (const Role* role : host_.roles()) {
      std::ranges::move(runtimeOf(host_.deployment).filesOfRole(host_.deployment, *role),
                        std::back_inserter(files));
    }

    for (const NeededFile& file : files) {
      for (const std::string& path : pathsOf(file)) {
        examine(file, path);
      }
    }
    for (const Fault& fault : faults_) {
      report(fault);
    }
  }

 private:
  const AccessRule& ruleOf(const NeededFile& file) const {
    return user_ == kRoot ? file.forRoot : file.forUser;
  }

  /// Outside a container, only those that exist.
  Strings installFolders() const {
    const InstallFolders& known = host_.use.installFolders;
    if (host_.use.container) {
      return known.paths;
    }

    Strings folders;
    for (const std::string& name : known.variables) {
      folders.push_back(host_.machine.variable(name).value_or(""));
    }
    for (const std::string& pattern : known.paths) {
      std::ranges::move(pathsMatching(pattern, host_.machine), std::back_inserter(folders));
    }

    std::erase_if(folders, [&](const std::string& folder) {
      return !folder.starts_with('/') || host_.machine.look(folder).kind == PathInfo::Kind::Missing;
    });
    return folders;
  }

  /// A link at the path's end is not followed, because it may be refused.
  Strings onHost(const std::string& path) const {
    const std::string normal = normalPath(path);
    const std::string folder = resolvedForServer(parentPath(normal), host_.use, host_.machine);
    const auto pattern = pathOnHost(joinPath(folder, baseName(normal)), host_.use);
    return pattern ? pathsMatching(*pattern, host_.machine) : Strings();
  }

  void skipFileOfImage(const NeededFile& file) {
    host_.findings.skipped(formatted("any {}", file.use),
                           "no mount brings such a file, so it must be in the image");
  }

  Strings pathsOf(const NeededFile& file) {
    if (file.path.starts_with('/')) {
      if (file.ifMissing == NeededFile::IfMissing::Fails && !pathOnHost(file.path, host_.use)) {
        skipFileOfImage(file);
      }
      return onHost(file.path);
    }

    Strings candidates;
    for (const std::string& folder : installFolders()) {
      std::ranges::move(onHost(joinPath(folder, file.path)), std::back_inserter(candidates));
    }
    if (candidates.empty() && host_.use.container) {
      skipFileOfImage(file);
      return {};
    }
    if (candidates.empty()) {
      host_.findings.skipped(formatted("the {}s", file.use),
                             "the engine is not installed here; run preflight where it is");
      return {};
    }

    // Which of several installations will run is not known.
    const auto isThere = [&](const std::string& path) { return host_.machine.look(path).exists(); };
    const auto found = std::ranges::find_if(candidates, isThere);
    return {found != candidates.end() ? *found : candidates.front()};
  }

  void examine(const NeededFile& file, const std::string& path) {
    const PathInfo info = host_.machine.look(path);
    const AccessRule& rule = ruleOf(file);

    if (info.kind == PathInfo::Kind::Hidden) {
      host_.skipUnreadable(path);
    } else if (info.kind == PathInfo::Kind::Missing) {
      if (file.ifMissing != NeededFile::IfMissing::IsPassedOver && !host_.isKnownMissing(path)) {
        add({Fault::Kind::Missing, &file, info, {path}});
      }
    } else if (rule.refusesLink && info.isLink) {
      add({Fault::Kind::Link, &file, info, {path}});
    } else {
      if (rule.mustBeOwn && info.owner != user_) {
        add({Fault::Kind::Owner, &file, info, {path}});
      }
      if ((info.mode & ~rule.loosestMode) != 0) {
        add({Fault::Kind::Mode, &file, info, {path}});
      }
    }
  }

  void add(Fault fault) {
    const auto isAlike = [&](const Fault& other) {
      const bool needsOtherCommand =
          fault.kind == Fault::Kind::Mode &&
          ruleOf(*other.file).loosestMode != ruleOf(*fault.file).loosestMode;
      return other.kind == fault.kind && other.file->use == fault.file->use && !needsOtherCommand;
    };

    const auto alike = std::ranges::find_if(faults_, isAlike);
    if (alike == faults_.end()) {
      faults_.push_back(std::move(fault));
    } else if (!holds(alike->paths, fault.paths.front())) {
      alike->paths.push_back(fault.paths.front());
    }
  }

  Finding& addFinding(const Fault& fault) {
    const Origin place = atPath(fault.paths.front());
    const std::string& runtime = host_.deployment.runtime().title;
    const auto refused = [&](const std::string& reason) -> Finding& {
      return host_.findings.add(
          "file-access", {place},
          formatted("{} refuses this {}: {}", runtime, fault.file->use, reason));
    };

    switch (fault.kind) {
      case Fault::Kind::Link:
        return refused("it is a symbolic link").help("put the file itself there");
      case Fault::Kind::Owner:
        return refused(formatted("it belongs to user {}, and the servers run as user {}",
                                 fault.info.owner, user_))
            .help(formatted("chown it to {}", user_));
      case Fault::Kind::Mode:
        return refused(formatted("its mode is {:o}, which allows more than {:o}", fault.info.mode,
                                 ruleOf(*fault.file).loosestMode))
            .help(formatted("chmod it to {:o}", fault.info.mode & fault.file->forUser.loosestMode));
      case Fault::Kind::Missing:
        break;
    }

    return host_.findings
        .add("missing-file", {place},
             formatted("{} needs this {}, which does not exist", runtime, fault.file->use))
        .warningIf(fault.file->ifMissing == NeededFile::IfMissing::IsInDoubt)
        .help("put it there before the launch, or correct its path");
  }

  void report(const Fault& fault) {
    const Strings others(fault.paths.begin() + 1, fault.paths.end());
    addFinding(fault).note(others.empty() ? "" : "the same holds for " + firstFewOf(others));
  }

  Inspection& host_;
  /// The user of the servers.
  Int user_;
  std::vector<Fault> faults_;
};

}  // namespace

void checkNeededFiles(Inspection& host) {
  AccessCheck(host).run();
}

}  // namespace moeconf::preflight
