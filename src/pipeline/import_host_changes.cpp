#include "pipeline/import_host_changes.hpp"

#include <map>

#include "document/path.hpp"
#include "document/print.hpp"
#include "pipeline/import_overrides.hpp"
#include "pipeline/import_patch.hpp"
#include "runtimes/host_folders.hpp"

namespace moeconf {
namespace {

/// A process gets its flags and variables as text.
bool meansTheSame(const Node& one, const Node& other) {
  if (one.isScalar() && other.isScalar() && one.text() == other.text()) {
    return true;
  }
  return equal(one, other);
}

/// The members of `wanted` that `given` does not have, and a null for each that only `given` has.
Node differingMembers(const Node& wanted, const Node& given) {
  Node changes = Node::object();
  for (const Node& value : wanted) {
    if (!value.isUnknown() && !meansTheSame(value, given[value.key()])) {
      changes.set(value.key(), value);
    }
  }
  for (const Node& value : given) {
    if (!value.isUnknown() && !wanted[value.key()].present()) {
      changes.set(value.key(), Node(Node::Kind::Null, wanted.origin));
    }
  }
  return changes;
}

/// The pointer to the whole flag or variable that `pointer` leads into.
std::string wholeValueOf(std::string_view pointer) {
  const Strings keys = pointerKeys(pointer);
  return pointerToken(keys.at(0)) + pointerToken(keys.at(1));
}

void applyToTree(Node& tree, std::string_view pointer, const Node& change) {
  if (change.isNull()) {
    tree.takeAt(pointer);
  } else {
    tree.setAt(pointer, change);
  }
}

class HostComparer {
 public:
  HostComparer(const Subject& subject, const Node& records, const HostMatch& match,
               const Compiled& rendered, Losses& losses)
      : subject_(subject),
        match_(match),
        rendered_(rendered),
        losses_(losses),
        wanted_(records),
        given_(rendered.effective.settings[kRecordsKey]) {
    for (const File& file : subject.files) {
      originals_.emplace(file.path, &file);
    }
    for (const File& file : rendered.files) {
      if (!file.hosts.empty()) {
        filesByHost_[file.hosts.front()].push_back(&file);
      }
    }
  }

  HostChanges compare() && {
    for (const HostSeats& seats : seatsByHost(rendered_.stated.hosts)) {
      const Host& host = *seats.front();
      const Node& wanted = wanted_["hosts"][hostId(host)];
      const Node& given = given_["hosts"][hostId(host)];

      compareJsonFiles(host, wanted["files"]);
      if (wanted["env"].present()) {
        compareVariables(host, wanted["env"], given["env"]);
      }
      if (wanted["processes"].present()) {
        compareProcesses(host, wanted["processes"], given["processes"]);
      }
    }

    compareProxy();
    reportMissingScripts();
    return std::move(changes_);
  }

 private:
  /// The host's own file of this format. Null if it has none.
  const File* ownFile(const Host& host, FileFormat format) {
    for (const File* file : filesByHost_[host.name]) {
      if (file->format == format && isHostFolder(parentPath(file->path))) {
        return file;
      }
    }
    return nullptr;
  }

  /// The user has given this host its interface with `--hosts`.
  bool isInterfaceOfNewHost(const Host& host, const Node& given) const {
    return match_.hostsWithNewInterface.contains(hostId(host)) && host.nic.is(given.text());
  }

  // A runtime with a config file.

  void compareJsonFiles(const Host& host, const Node& paths) {
    for (const File* file : filesByHost_[host.name]) {
      // An instance's file lists the addresses of its hosts and of their devices.
      const bool isOfInstance = !isHostFolder(parentPath(file->path));
      if (file->format != FileFormat::Json || (isOfInstance && !match_.formerAddresses.empty())) {
        continue;
      }

      for (const Node& path : paths) {
        const File& original = *originals_.at(path.text());
        if (hasKeyInCommon(*file, original)) {
          compareJson(*file, original);
        }
      }
    }
  }

  void compareJson(const File& file, const File& original) {
    FileChanges changes{.path = file.path};
    const auto add = [&](const std::string& pointer, const Node& given, const Node& wanted) {
      const bool wasAskedFor =
          given.origin.standing == Standing::Flag || match_.formerAddresses.contains(wanted.text());
      if (!wanted.isUnknown() && !wasAskedFor) {
        changes.values.set(
            pointer, wanted.present() ? wanted : Node(Node::Kind::Null, original.tree.origin));
      }
    };
    forEachDifference(file.tree, original.tree, add);
    changes_.push_back(std::move(changes));
  }

  void compareVariables(const Host& host, const Node& wanted, const Node& given) {
    const File* file = ownFile(host, FileFormat::Env);
    if (file == nullptr) {
      return;
    }

    FileChanges changes{.path = file->path};
    for (const Node& change : differingMembers(variablesForSpec(wanted), variablesForSpec(given))) {
      if (!isInterfaceOfNewHost(host, given[change.key()])) {
        changes.values.set(pointerToken(change.key()), change);
      }
    }
    changes_.push_back(std::move(changes));
  }

  // A runtime that takes arguments.

  void compareProcesses(const Host& host, const Node& wanted, const Node& given) {
    const File* script = ownFile(host, FileFormat::Script);
    const File* envFile = ownFile(host, FileFormat::Env);
    if (script == nullptr || envFile == nullptr) {
      return;
    }
    if (wanted.size() != given.size()) {
      reportProcessCount(wanted, given);
      return;
    }

    std::vector<Node> byProcess;
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      Node& changes =
          byProcess.emplace_back(differingMembers(wanted.item(index), given.item(index)));
      changes.eraseIf([&](const Node& change) {
        return isInterfaceOfNewHost(host, given.item(index)[change.key()]);
      });
    }

    FileChanges ofScript{.path = script->path};
    FileChanges ofEnv{.path = envFile->path};
    for (std::size_t index = 0; index < byProcess.size(); ++index) {
      for (const Node& change : byProcess[index]) {
        const std::string& pointer = change.key();
        const auto needsTheSame = [&](const Node& each) { return equal(each[pointer], change); };
        const bool standsInProcess =
            script->tree["processes"].item(index).at(wholeValueOf(pointer)).present();

        if (standsInProcess || !std::ranges::all_of(byProcess, needsTheSame)) {
          changeOneProcess(ofScript, script->tree, index, change);
        } else if (constexpr std::string_view kEnv = "/env"; pointer.starts_with(kEnv)) {
          ofEnv.values.set(pointer.substr(kEnv.size()), change);
        } else {
          ofScript.values.set(pointer, change);
        }
      }
    }
    if (addsLibraryFolder(host, *script)) {
      ofScript.values.set("/libraryPath", Node(Node::Kind::Null, wanted.origin));
    }
    changes_.push_back(std::move(ofScript));
    changes_.push_back(std::move(ofEnv));
  }

  /// Whether our script puts a folder on the library path that the user's does not put there.
  bool addsLibraryFolder(const Host& host, const File& script) const {
    const Node& folder = script.tree["libraryPath"];
    const File& original = *originals_.at(wanted_["hosts"][hostId(host)]["files"].item(0).text());
    if (!folder.present() || original.commands.empty()) {
      return false;
    }

    // The reader takes the folder out of the role's value if it stands where ours would.
    const auto hasFolder = [&](const Node& variables) {
      return contains(toCompactJson(variables[kLibraryPathVariable]), folder.text());
    };
    const auto mayHaveFolder = [&](const ShellCommand& command) {
      return hasFolder(command.env) || command.env[kLibraryPathVariable].isUnknown();
    };
    return std::ranges::none_of(original.commands, mayHaveFolder) ||
           hasFolder(subject_.deployment.role(*host.role)->env);
  }

  /// A process cannot change a part of a flag that it shares, so it gets a whole flag of its own.
  static void changeOneProcess(FileChanges& changes, const Node& script, std::size_t index,
                               const Node& change) {
    const std::string& pointer = change.key();
    const std::string whole = wholeValueOf(pointer);
    const std::string process = formatted("/processes/{}", index);
    if (pointer == whole || script.at(process + whole).present()) {
      changes.values.set(process + pointer, change);
      return;
    }

    if (!changes.values[process + whole].present()) {
      changes.values.set(process + whole, script.at(whole).stamped(change.origin));
    }
    if (Node* value = changes.values.find(process + whole)) {
      applyToTree(*value, pointer.substr(whole.size()), change);
    }
  }

  void reportProcessCount(const Node& wanted, const Node& given) {
    hasOtherProcessCount_ = true;
    losses_.add(wanted.origin,
                formatted("the files start {} on this host, and the spec starts {}",
                          counted(std::ssize(wanted), "server"), given.size()),
                "a spec starts all ranks of its instances, and spreads them evenly; "
                "import each service by itself");
  }

  void compareProxy() {
    const auto isProxy = [](const File& file) { return file.tree["program"].present(); };
    const auto script = std::ranges::find_if(rendered_.files, isProxy);
    if (!wanted_["proxy"].present()) {
      return;
    }
    if (script == rendered_.files.end()) {
      losses_.add(wanted_["proxy"].origin, "the spec starts no proxy",
                  "keep your own script for the proxy");
      return;
    }

    FileChanges changes{.path = script->path};
    for (const Node& change : differingMembers(wanted_["proxy"], given_["proxy"])) {
      const bool listsStandIns = match_.names == HostNames::StandIns && change.isArray();
      if (change.key() == "/program") {
        losses_.add(
            change.origin,
            formatted("the spec starts {} as the proxy", given_["proxy"]["/program"].text()),
            "keep your own script for the proxy");
      } else if (!listsStandIns) {
        changes.values.set(change.key(), change);
      }
    }
    changes_.push_back(std::move(changes));
  }

  void reportMissingScripts() {
    const bool startsProcesses = !subject_.deployment.runtime().hasConfigFile;
    if (!startsProcesses || hasOtherProcessCount_ || match_.hasAllHosts()) {
      return;
    }

    losses_.add(
        subject_.deployment.roles.front().origin,
        formatted("the files start servers on {}, and the spec on {}",
                  counted(static_cast<Int>(match_.hostsInFiles), "host"), match_.hostsInSpec),
        "name the scripts of all hosts");
  }

  const Subject& subject_;
  const HostMatch& match_;
  const Compiled& rendered_;
  Losses& losses_;
  /// The records of the user's files, and of the spec's.
  const Node& wanted_;
  const Node& given_;

  std::map<std::string_view, const File*> originals_;
  /// An instance's file is listed for its leader.
  std::map<std::string_view, std::vector<const File*>> filesByHost_;
  HostChanges changes_;
  bool hasOtherProcessCount_ = false;
};

}  // namespace

HostChanges findHostChanges(const Subject& subject, const Node& records, const HostMatch& match,
                            const Compiled& rendered, Losses& losses) {
  return HostComparer(subject, records, match, rendered, losses).compare();
}

}  // namespace moeconf
