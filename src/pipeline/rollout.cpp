#include "pipeline/rollout.hpp"

#include <map>
#include <set>

#include "pipeline/engine.hpp"
#include "pipeline/launch_files.hpp"
#include "pipeline/rollout_pins.hpp"

namespace moeconf {
namespace {

using HostsById = std::map<std::string, HostSeats>;

HostsById hostsById(const std::vector<Host>& hosts) {
  HostsById byId;
  for (HostSeats& seats : seatsByHost(hosts)) {
    byId.emplace(hostId(*seats.front()), std::move(seats));
  }
  return byId;
}

bool tellsItsHosts(const Deployment& deployment) {
  const auto hasAddress = [](const Host& host) {
    return host.address && !oneOf(*host.address, {"0.0.0.0", "::"});
  };
  return !deployment.launcher().placesRanks && !deployment.hosts.empty() &&
         std::ranges::all_of(deployment.hosts, hasAddress);
}

std::string nameOfHost(const Host& host) {
  return host.name.empty() ? hostId(host) : host.name;
}

bool isAboutProxy(const Change& change) {
  return oneOf(change.keys.front(), {"proxy", "service"}) || change.path == "ports.proxy";
}

/// The first port follows from the numbers of the instances, and each host's is counted from it.
bool isAboutTransferPorts(const Change& change) {
  return change.path == "ports.kv" || holds(change.keys, "kvPortOffset") ||
         (change.keys.front() == "hosts" && holds(change.keys, "processes"));
}

/// What a list of changes says about who is affected.
class ChangeScopes {
 public:
  explicit ChangeScopes(const std::vector<Change>& changes) {
    for (const Change& change : changes) {
      add(change);
    }
  }

  /// A change that no start script shows.
  bool touchesContainerOf(const std::string& id) const {
    return touchesContainers_ || containers_.contains(id);
  }
  bool touchesProxy() const { return touchesContainers_ || touchesProxy_; }
  bool touchesPorts() const { return touchesPorts_; }

  /// For hosts whose files cannot be compared. In doubt, a change is for all hosts.
  bool mayTouchScriptOf(const HostSeats& seats) const {
    const auto hasChangedRole = [&](const Host* seat) {
      return roles_.contains(seat->role.valueOr(RoleKind::Mixed));
    };
    return touchesScripts_ || scripts_.contains(hostId(*seats.front())) ||
           std::ranges::any_of(seats, hasChangedRole);
  }

 private:
  void add(const Change& change) {
    const std::string& section = change.keys.front();
    const std::string& member = change.keys.size() > 1 ? change.keys[1] : section;
    touchesPorts_ = touchesPorts_ || section == "ports";

    if (isAboutProxy(change)) {
      touchesProxy_ = touchesProxy_ || section != "service";
    } else if (oneOf(section, {"engine", "launcher", "hardware", "namespace", "image"})) {
      touchesContainers_ = true;
    } else if (oneOf(section, {"hosts", "hostFiles"})) {
      (holds(change.keys, "container") ? containers_ : scripts_).insert(member);
    } else if (const std::optional<RoleKind> role = enumNamed<RoleKind>(section)) {
      addChangeOfRole(*role, member);
    } else if (section != "objects") {
      touchesScripts_ = true;
    }
  }

  /// Prefill and decode name each other's degrees.
  void addChangeOfRole(RoleKind role, std::string_view key) {
    if (oneOf(key, {"dp", "tp", "pp"})) {
      touchesScripts_ = true;
    } else if (key != "instances") {
      roles_.insert(role);
    }
  }

  bool touchesContainers_ = false;
  bool touchesScripts_ = false;
  bool touchesProxy_ = false;
  bool touchesPorts_ = false;
  std::set<RoleKind> roles_;
  /// By the hosts' ids.
  std::set<std::string> containers_;
  std::set<std::string> scripts_;
};

class RolloutPlanner {
 public:
  RolloutPlanner(const RolloutSide& before, const RolloutSide& after, Difference& difference)
      : before_(before),
        after_(after),
        difference_(difference),
        scopes_(difference.changes),
        filesBefore_(before.files, runtimeOf(before.deployment)),
        filesAfter_(after.files, runtimeOf(after.deployment)),
        hostsBefore_(hostsById(before.deployment.hosts)),
        hostsAfter_(hostsById(after.deployment.hosts)) {}

  void plan() {
    const bool hasChanges = !difference_.changes.empty();
    if (hasChanges) {
      findChangedHosts();
      restartWholeInstances(before_.deployment);
      restartWholeInstances(after_.deployment);
    }

    listHosts();
    rollout_.proxyHostBefore = proxyHostOf(before_, filesBefore_);
    rollout_.proxyHostAfter = proxyHostOf(after_, filesAfter_);
    if (hasChanges) {
      rollout_.proxy = proxyAction();
      correctActions();
    }

    if (!restarting_.empty() && after_.isSpec && after_.deployment.launcher().needsHosts()) {
      rollout_.pins = pinsThatKeepPlaces(numberedAsWritten(), after_.deployment);
    }
    difference_.rollout = std::move(rollout_);
  }

 private:
  bool stays(const std::string& id) const {
    return hostsBefore_.contains(id) && hostsAfter_.contains(id);
  }

  void findChangedHosts() {
    for (const auto& [id, seats] : hostsAfter_) {
      if (!stays(id)) {
        continue;
      }

      const Node was = filesBefore_.launchOf(*hostsBefore_.at(id).front());
      const Node now = filesAfter_.launchOf(*seats.front());
      const bool areComparable = was.present() && now.present();
      comparedAll_ = comparedAll_ && areComparable;

      const bool scriptDiffers =
          areComparable ? !equal(was, now) || changesLogs() : scopes_.mayTouchScriptOf(seats);
      if (scriptDiffers || scopes_.touchesContainerOf(id)) {
        restarting_.insert(id);
      }
    }
  }

  bool changesLogs() const {
    return std::ranges::count(difference_.changes, "logPath", &Change::path) > 0;
  }

  /// No node can join an instance that runs, or leave it.
  void restartWholeInstances(const Deployment& deployment) {
    const auto instanceOf = [](const Host& host) {
      return std::pair(host.role.value, host.instance.value);
    };

    std::set<decltype(instanceOf(Host()))> disturbed;
    for (const Host& host : deployment.hosts) {
      if (!stays(hostId(host)) || restarting_.contains(hostId(host))) {
        disturbed.insert(instanceOf(host));
      }
    }
    for (const Host& host : deployment.hosts) {
      if (stays(hostId(host)) && disturbed.contains(instanceOf(host))) {
        restarting_.insert(hostId(host));
      }
    }
  }

  void listHosts() {
    for (const HostSeats& seats : seatsByHost(after_.deployment.hosts)) {
      const Host& host = *seats.front();
      const std::string id = hostId(host);
      HostAction action = restarting_.contains(id) ? HostAction::Restart : HostAction::Keep;
      if (!stays(id) && !lacksRole(before_, host)) {
        action = HostAction::Start;
      }
      rollout_.hosts.push_back({nameOfHost(host), host.address, action});
    }

    for (const HostSeats& seats : seatsByHost(before_.deployment.hosts)) {
      const Host& host = *seats.front();
      if (!stays(hostId(host))) {
        rollout_.hosts.push_back({nameOfHost(host), host.address,
                                  lacksRole(after_, host) ? HostAction::Keep : HostAction::Stop});
      }
    }
  }

  /// Scripts may show prefill or decode alone. The other role's hosts are then not gone.
  static bool lacksRole(const RolloutSide& side, const Host& host) {
    const Deployment& deployment = side.deployment;
    const RoleKind role = host.role.valueOr(RoleKind::Mixed);
    return !deployment.isMixed() && role != RoleKind::Mixed && deployment.role(role) == nullptr;
  }

  /// The proxy names its own address first.
  static std::optional<std::string> proxyHostOf(const RolloutSide& side, const LaunchFiles& files) {
    if (side.deployment.launcher().runsInPods) {
      return std::nullopt;
    }

    const Node launch = files.launchOfProxy();
    const std::vector<Host>& hosts = side.deployment.hosts;
    for (const Node& word : launch.at("/0/words")) {
      const auto host = std::ranges::find(hosts, word.text(), hostId);
      if (host != hosts.end()) {
        return nameOfHost(*host);
      }
    }
    return std::nullopt;
  }

  HostAction proxyAction() const {
    const Node was = filesBefore_.launchOfProxy();
    const Node now = filesAfter_.launchOfProxy();

    // Prefill and decode always have a proxy, even if a side lacks its script.
    const bool hadOne = was.present() || !before_.deployment.isMixed();
    const bool hasOne = now.present() || !after_.deployment.isMixed();
    if (!hadOne) {
      return hasOne ? HostAction::Start : HostAction::Keep;
    }
    if (!hasOne) {
      return HostAction::Stop;
    }

    const auto comesOrGoes = [](const HostStep& step) {
      return step.action == HostAction::Start || step.action == HostAction::Stop;
    };
    const bool listsMayDiffer = scopes_.touchesPorts() || !restarting_.empty() ||
                                std::ranges::any_of(rollout_.hosts, comesOrGoes);
    const bool areComparable = comparedAll_ && was.present() && now.present();
    const bool differs = areComparable ? !equal(was, now) : listsMayDiffer;
    return differs || scopes_.touchesProxy() ? HostAction::Restart : HostAction::Keep;
  }

  void correctActions() {
    std::vector<Change>& changes = difference_.changes;
    const bool resizes = std::ranges::count(changes, Action::Scale, &Change::action) > 0;
    if (!resizes) {
      return;
    }
    if (!restarting_.empty()) {
      difference_.action = Action::Restart;
      return;
    }

    // The hosts that stay have the same files, so their ports only seem to change.
    if (comparedAll_ &&
        std::ranges::count(rollout_.hosts, HostAction::Keep, &HostStep::action) > 0) {
      std::erase_if(changes, isAboutTransferPorts);
    }

    // The proxy comes with a second instance, and moves if its host goes.
    const bool proxyFollowsSize = rollout_.proxy == HostAction::Start ||
                                  rollout_.proxy == HostAction::Stop ||
                                  rollout_.proxyHostBefore != rollout_.proxyHostAfter;
    difference_.action = Action::Scale;
    for (Change& change : changes) {
      if (isAboutProxy(change) && proxyFollowsSize) {
        change.action = Action::Scale;
      }
      difference_.action = std::max(difference_.action, change.action);
    }
  }

  /// A reader counts the instances from 0, where our scripts may have other numbers.
  std::vector<Host> numberedAsWritten() const {
    std::vector<Host> hosts = before_.deployment.hosts;
    for (Host& host : hosts) {
      if (const std::optional<Int> number = filesBefore_.instanceNumberOf(host)) {
        host.instance.value = number;
      }
    }
    return hosts;
  }

  const RolloutSide& before_;
  const RolloutSide& after_;
  Difference& difference_;
  ChangeScopes scopes_;
  LaunchFiles filesBefore_;
  LaunchFiles filesAfter_;
  HostsById hostsBefore_;
  HostsById hostsAfter_;

  /// The ids of the hosts that stay and must restart.
  std::set<std::string> restarting_;
  /// The files of all hosts that stay could be compared.
  bool comparedAll_ = true;
  Rollout rollout_;
};

}  // namespace

RolloutSide::RolloutSide(const Subject& subject)
    : files(subject.files.empty() ? subject.written : subject.files),
      isSpec(subject.files.empty()),
      deployment{.engine = subject.deployment.engine,
                 .roles = subject.deployment.roles,
                 .hosts = subject.deployment.hosts} {}

void planRollout(const RolloutSide& before, const RolloutSide& after, Difference& difference) {
  if (tellsItsHosts(before.deployment) && tellsItsHosts(after.deployment)) {
    RolloutPlanner(before, after, difference).plan();
  }
}

}  // namespace moeconf
