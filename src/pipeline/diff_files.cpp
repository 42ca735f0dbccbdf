#include "pipeline/diff_files.hpp"

#include <map>

#include "document/path.hpp"
#include "launch/start_scripts.hpp"
#include "pipeline/script_outline.hpp"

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
    // All that such a file holds, apart from its code, is a part of the meaning.
    if (file.describesContainers()) {
      continue;
    }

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

/// Null for a script whose launch stands in another file.
SourcePtr scriptText(const File& script, const SideFiles& side) {
  if (side.areRendered) {
    return std::make_shared<const Source>(script.path, textOf(script), Storage{});
  }
  if (script.isEmbedded) {
    return script.source;
  }
  if (script.commands.empty()) {
    return nullptr;
  }

  const SourcePtr& source = script.commands.front().env.origin.source;
  const bool isOwn = source && (source->name() == script.path || script.path == "-");
  return isOwn ? source : nullptr;
}

/// A script's text as its words. Their order, quotes, line breaks and comments do not count,
/// because the comparison of meanings has seen those of the launch.
class ScriptWords {
 public:
  explicit ScriptWords(std::string text) : text_(std::move(text)) {
    std::erase_if(text_, [](char c) { return c == '"' || c == '\''; });

    std::string_view owner;
    for (const std::string_view line : split(text_, "\n")) {
      for (const std::string_view word : split(line, " \t\r=\\")) {
        if (word.starts_with('#')) {
          break;
        }
        const bool isOption = word.starts_with('-');
        words_.emplace_back(isOption ? "" : owner, word);
        owner = isOption || *(word.data() + word.size()) == '=' ? word : "";
      }

      if (!trim(line).ends_with('\\')) {
        owner = {};
      }
    }
  }
  ScriptWords(const ScriptWords&) = delete;
  ScriptWords& operator=(const ScriptWords&) = delete;

  /// The line of the first word that `other` lacks, or has less often.
  std::optional<Int> firstLineBeyond(const ScriptWords& other) const {
    std::map<Word, Int> unmatched;
    for (const Word& word : other.words_) {
      ++unmatched[word];
    }
    for (const Word& word : words_) {
      if (--unmatched[word] < 0) {
        return 1 + std::count(text_.data(), word.second.data(), '\n');
      }
    }
    return std::nullopt;
  }

 private:
  /// The option or the name whose value it is, if any, and the word itself.
  using Word = std::pair<std::string_view, std::string_view>;

  std::string text_;
  std::vector<Word> words_;
};

class FileComparer {
 public:
  FileComparer(const SideFiles& before, const SideFiles& after, Action action)
      : before_(before), after_(after), action_(action) {}

  std::vector<Uncompared> compare() && {
    noteOtherCode(before_);
    noteOtherCode(after_);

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
  void noteOtherCode(const SideFiles& side) {
    for (const File& file : side.files) {
      if (file.hasOtherCode) {
        add(file.path, Uncompared::Reason::OtherCommands);
      }
    }
  }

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
    // Its lists change with the hosts, and the meaning has what else could.
    if (action_ == Action::Scale && baseName(to.path) == kProxyScript) {
      return;
    }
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
    const SourcePtr fromText = scriptText(from, before_);
    const SourcePtr toText = scriptText(to, after_);
    if (!fromText || !toText) {
      add(fromText ? to.path : from.path, Uncompared::Reason::OtherCommands);
      return;
    }

    const ScriptWords was(fromText->text());
    const ScriptWords now(toText->text());
    const std::optional<Int> added = now.firstLineBeyond(was);
    const std::optional<Int> removed = was.firstLineBeyond(now);

    // A place on the disk helps more than one in a script that is yet to be rendered.
    if (added && !(removed && after_.areRendered)) {
      add(formatted("{}:{}", to.path, *added));
    } else if (removed) {
      add(formatted("{}:{}", from.path, *removed));
    }
    noteLoadedFiles(toText);
  }

  /// The same relative path names another file on each side.
  void noteLoadedFiles(const SourcePtr& script) {
    if (contains(script->text(), kWrittenScriptMark)) {
      return;
    }

    const ScriptOutline outline(script);
    for (const Statement& statement : outline.statements()) {
      const shell::Token* file = loadedFileOf(statement);
      if (file != nullptr && !file->parts.front().text.starts_with('/')) {
        add(Origin::in(script, file->offset).describe(), Uncompared::Reason::LoadedFile);
      }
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
      add(file.path, Uncompared::Reason::UnusedFile);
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
