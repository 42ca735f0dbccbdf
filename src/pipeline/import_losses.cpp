#include "pipeline/import_losses.hpp"

#include "document/launch_value.hpp"
#include "pipeline/diff.hpp"
#include "runtimes/host_folders.hpp"

namespace moeconf {
namespace {

std::string fileNameOf(const Origin& place) {
  return place.source ? place.source->name() : "";
}

/// `rendered` is what the spec has in the same place. `name` may be a JSON Pointer.
void addUnknownValues(const Node& value, const Node& rendered, std::string_view name,
                      Losses& losses) {
  const bool isCarried = isLaunchValue(rendered) || rendered.inheritedVariable();
  if (value.isUnknown() && value.origin.fromUser() && !isCarried) {
    losses.add(value.origin,
               formatted("the spec leaves out {}, whose value is not known", labelOfPointer(name)),
               "give what it depends on with --var NAME=VALUE, or set it in the spec");
  }

  std::size_t index = 0;
  for (const Node& member : value) {
    if (value.isArray()) {
      addUnknownValues(member, rendered.item(index++), name, losses);
    } else if (!member.isScalar()) {
      addUnknownValues(member, rendered[member.key()], member.key(), losses);
    }
  }
}

void addUnknownValues(const Deployment& actual, const Deployment& rendered, Losses& losses) {
  addUnknownValues(actual.model.path.node(), {}, "the model's path", losses);
  addUnknownValues(actual.model.servedName.node(), {}, "the served name", losses);

  for (const Role& role : actual.roles) {
    const Role& counterpart = *rendered.role(role.kind);
    addUnknownValues(fieldsOf(role), {}, "", losses);
    for (const Node& option : role.options) {
      const std::string prefix = actual.runtime().hasConfigFile ? "" : "--";
      addUnknownValues(option, counterpart.options[option.key()], prefix + option.key(), losses);
    }
    addUnknownValues(role.env, counterpart.env, "", losses);
  }
}

/// These are compared file by file, which tells more.
bool isAboutOneHost(const Change& change) {
  const bool isOfContainer = change.keys.front() == "hosts" && holds(change.keys, "container");
  return isOfContainer || oneOf(change.keys.front(), {"hostFiles", "proxy", "service", "objects"});
}

bool holdsOnlyUnknowns(const Node& value) {
  return value.isUnknown() || (value.size() > 0 && std::ranges::all_of(value, holdsOnlyUnknowns));
}

void addLostChange(const Change& change, Losses& losses) {
  const bool wasAskedFor = change.to.origin.standing == Standing::Flag;
  if (wasAskedFor || isAboutOneHost(change) || holdsOnlyUnknowns(change.from)) {
    return;
  }

  const std::string help = "moeconf diff shows both values; a patch can change the file itself";
  if (!change.from.present()) {
    losses.add({}, formatted("the spec adds {}, which the files do not have", change.path), help);
  } else {
    losses.add(change.from.origin, formatted("the spec does not keep {}", change.path), help);
  }
}

}  // namespace

void Losses::add(const Origin& place, std::string message, std::string help) {
  const auto [entry, isNew] =
      positions_.try_emplace({message, std::string(lineAt(place))}, losses_.size());
  if (isNew) {
    losses_.push_back({.place = place, .message = std::move(message), .help = std::move(help)});
    return;
  }

  Loss& first = losses_[entry->second];
  if (fileNameOf(place) != fileNameOf(first.place)) {
    first.otherFiles.insert(fileNameOf(place));
  }
}

void Losses::addUnusedFile(const std::string& path) {
  add(Origin::named(path, Standing::Written), "the spec takes nothing from this file",
      "add what it sets to the spec, or import it by itself");
}

void Losses::report(Findings& findings) const {
  for (const Loss& loss : losses_) {
    // As a derived place, it is not hidden by another finding about the same value.
    Finding& finding = findings.add("not-carried", {loss.place.derived()}, loss.message);
    finding.help(loss.help);
    if (!loss.otherFiles.empty()) {
      const Strings files(loss.otherFiles.begin(), loss.otherFiles.end());
      finding.note("the same holds for " + listed(files, "and"));
    }
  }
}

std::string_view lineAt(const Origin& place) {
  if (!place.source || place.offset >= place.source->text().size()) {
    return {};
  }

  const std::string_view text = place.source->text();
  const std::size_t lineEndBefore = text.substr(0, place.offset).rfind('\n');
  const std::size_t start = lineEndBefore == std::string_view::npos ? 0 : lineEndBefore + 1;
  return trim(text.substr(start, text.find('\n', place.offset) - start));
}

std::string labelOfPointer(std::string_view pointer) {
  if (!pointer.starts_with('/')) {
    return std::string(pointer);
  }

  const Strings keys = pointerKeys(pointer);
  if (keys.size() == 1 || !oneOf(keys.front(), {"flags", "env"})) {
    return join(keys, ".");
  }
  const std::string name = join({keys.begin() + 1, keys.end()}, ".");
  return keys.front() == "flags" ? "--" + name : name;
}

void addLostValues(const Deployment& actual, const Node& records, Compiled rendered,
                   Losses& losses) {
  addUnknownValues(actual, rendered.effective, losses);
  addUnknownValues(records, rendered.effective.settings.take(kRecordsKey), "", losses);
  for (const Node& path : records["unusedFiles"]) {
    losses.addUnusedFile(path.text());
  }

  // Where the files lack some hosts, that has been reported.
  Deployment after = std::move(rendered.effective);
  if (actual.hosts.size() == rendered.stated.hosts.size()) {
    after.hosts = std::move(rendered.stated.hosts);
  }
  rendered = {};

  for (const Change& change : diff(actual, std::move(after)).changes) {
    addLostChange(change, losses);
  }
}

}  // namespace moeconf
