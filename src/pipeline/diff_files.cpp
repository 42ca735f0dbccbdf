#include "pipeline/diff_files.hpp"

#include <map>

#include "document/path.hpp"

namespace moeconf {
namespace {

/// A side's files, each by a name that does not depend on where its folder lies.
using FilesByName = std::map<std::string, const File*>;

bool isFileOfHost(const File& file) {
  return isHostFolder(parentPath(file.path));
}

/// The longest folder, with its slash, that holds all files which are not a host's.
std::string_view commonFolder(const Files& files) {
  std::optional<std::string_view> common;
  for (const File& file : files) {
    if (!isFileOfHost(file)) {
      const std::string_view start = common.value_or(file.path);
      common = {start.begin(), std::ranges::mismatch(start, file.path).in1};
    }
  }
  return common ? common->substr(0, common->rfind('/') + 1) : "";
}

FilesByName filesByName(const Files& files) {
  const std::size_t folderSize = commonFolder(files).size();

  FilesByName named;
  for (const File& file : files) {
    if (isFileOfHost(file)) {
      const Host host{.name = baseName(parentPath(file.path))};
      named.emplace(hostFile(host, baseName(file.path)), &file);
    } else {
      named.emplace(file.path.substr(folderSize), &file);
    }
  }
  return named;
}

std::optional<std::string> nameOfOnly(FileFormat format, const FilesByName& files) {
  const auto hasFormat = [&](const auto& entry) { return entry.second->format == format; };
  if (std::ranges::count_if(files, hasFormat) != 1) {
    return std::nullopt;
  }
  return std::ranges::find_if(files, hasFormat)->first;
}

/// A script's text as its words. Their order, quotes, line breaks and comments do not count,
/// because the comparison of meanings has seen those of the launch.
class ScriptWords {
 public:
  ScriptWords(const File& script, const SideFiles& side) {
    if (side.areRendered) {
      text_ = textOf(script);
    } else if (!script.commands.empty() && script.commands.front().env.origin.source) {
      text_ = script.commands.front().env.origin.source->text();
    }
    std::erase_if(text_, [](char c) { return c == '"' || c == '\'' || c == '\\'; });

    for (const std::string_view line : split(text_, "\n")) {
      for (const std::string_view word : split(line, " \t\r=")) {
        if (word.starts_with('#')) {
          break;
        }
        words_.push_back(word);
      }
    }
  }
  ScriptWords(const ScriptWords&) = delete;
  ScriptWords& operator=(const ScriptWords&) = delete;

  /// The line of the first word that `other` lacks, or has less often.
  std::optional<Int> firstLineBeyond(const ScriptWords& other) const {
    std::map<std::string_view, Int> unmatched;
    for (const std::string_view word : other.words_) {
      ++unmatched[word];
    }
    for (const std::string_view word : words_) {
      if (--unmatched[word] < 0) {
        return 1 + std::count(text_.data(), word.data(), '\n');
      }
    }
    return std::nullopt;
  }

 private:
  std::string text_;
  std::vector<std::string_view> words_;
};

class FileComparer {
 public:
  FileComparer(const SideFiles& before, const SideFiles& after, Action action)
      : before_(before), after_(after), action_(action) {}

  std::vector<Uncompared> compare() && {
    FilesByName from = filesByName(before_.files);
    FilesByName to = filesByName(after_.files);
    pairLoneFiles(from, to);

    for (const auto& [name, file] : from) {
      if (const auto partner = to.extract(name)) {
        comparePair(*file, *partner.mapped());
      } else {
        noteUnpaired(*file, before_);
      }
    }
    for (const auto& [name, file] : to) {
      noteUnpaired(*file, after_);
    }
    return std::move(found_);
  }

 private:
  /// `old.sh` and `new.sh` belong together, whatever their names are.
  static void pairLoneFiles(const FilesByName& from, FilesByName& to) {
    for (const FileFormat format : {FileFormat::Json, FileFormat::Env, FileFormat::Script}) {
      const auto fromName = nameOfOnly(format, from);
      const auto toName = nameOfOnly(format, to);
      if (fromName && toName && !to.contains(*fromName)) {
        to.emplace(*fromName, to.extract(*toName).mapped());
      }
    }
  }

  void comparePair(const File& from, const File& to) {
    if (from.format == FileFormat::Script && to.format == FileFormat::Script) {
      compareScripts(from, to);
      return;
    }

    const std::string& path = after_.areRendered ? from.path : to.path;
    const auto note = [&](const std::string& pointer, const Node& was, const Node& now) {
      if (!before_.compared.coverAll(was) || !after_.compared.coverAll(now)) {
        add(formatted("{} in {}", join(pointerKeys(pointer), "."), path));
      }
    };
    forEachDifference(from.tree, to.tree, note);
  }

  void compareScripts(const File& from, const File& to) {
    const ScriptWords was(from, before_);
    const ScriptWords now(to, after_);
    const std::optional<Int> added = now.firstLineBeyond(was);
    const std::optional<Int> removed = was.firstLineBeyond(now);

    // A place on the disk helps more than one in a script that is yet to be rendered.
    if (added && !(removed && after_.areRendered)) {
      add(formatted("{}:{}", to.path, *added));
    } else if (removed) {
      add(formatted("{}:{}", from.path, *removed));
    }
  }

  void noteUnpaired(const File& file, const SideFiles& side) {
    const bool comesWithHost = isFileOfHost(file) && action_ == Action::Scale;
    if (side.areRendered || comesWithHost) {
      return;
    }

    if (file.format == FileFormat::Script) {
      add(file.path, Uncompared::Reason::OtherCommands);
    } else if (!isFileOfHost(file) && !side.compared.coverAny(file.tree)) {
      add(file.path, Uncompared::Reason::PassedOver);
    }
  }

  void add(std::string path, Uncompared::Reason reason = Uncompared::Reason::OutsideMeaning) {
    found_.push_back({.path = std::move(path), .reason = reason});
  }

  const SideFiles& before_;
  const SideFiles& after_;
  Action action_;
  std::vector<Uncompared> found_;
};

}  // namespace

void ValuePlaces::add(const Node& tree) {
  places_.emplace(tree.origin.source.get(), tree.origin.offset);
  for (const Node& child : tree) {
    add(child);
  }
}

bool ValuePlaces::coverAll(const Node& part) const {
  if (!part.present() || part.isContainer()) {
    return std::ranges::all_of(part, [&](const Node& child) { return coverAll(child); });
  }
  return places_.contains({part.origin.source.get(), part.origin.offset});
}

bool ValuePlaces::coverAny(const Node& part) const {
  if (!part.present() || part.isContainer()) {
    return std::ranges::any_of(part, [&](const Node& child) { return coverAny(child); });
  }
  return coverAll(part);
}

std::vector<Uncompared> uncomparedInFiles(const SideFiles& before, const SideFiles& after,
                                          Action action) {
  return FileComparer(before, after, action).compare();
}

}  // namespace moeconf
