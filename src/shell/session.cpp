#include "shell/session.hpp"

#include "document/path.hpp"
#include "shell/pasted_script.hpp"
#include "shell/storage.hpp"

namespace moeconf::shell {
namespace {

constexpr std::size_t kMostLoadedFiles = 64;

/// This is less than for other files, because a word takes about 100 bytes while it is read.
constexpr std::size_t kMostScriptMebibytes = 8;

/// The paths at which a file may lie, the likeliest first.
Strings candidatesFor(const std::string& path, const Search& search, const Source& mainFile) {
  const std::vector<Segment> segments = segmentsOf(path);
  if (segments.empty() || segments.back().hole) {
    return {};
  }

  const std::string ownFolder = parentPath(search.from.name());
  const std::string beside = joinPath(ownFolder, baseName(segments.back().text));

  // What is not known of the path is mostly the script's own folder.
  if (segments.size() > 1) {
    const std::string_view tail = segments.back().text;
    return tail.starts_with('/') ? Strings{joinPath(ownFolder, formatted(".{}", tail)), beside}
                                 : Strings();
  }
  if (path.starts_with('/') || path.starts_with('~')) {
    return search.takesAnyFolder ? Strings{beside} : Strings();
  }
  return {joinPath(joinPath(parentPath(mainFile.name()), search.folder), path),
          joinPath(ownFolder, path), beside};
}

}  // namespace

const Script& Session::parse(const SourcePtr& text) {
  auto& [kept, script] = scriptsByText_[{text->text().data(), std::string::npos}];
  if (script != nullptr) {
    return *script;
  }
  kept = text;

  if (text->text().size() > kMostScriptMebibytes * kMebibyte) {
    throw LimitReached(
        Origin::in(text, 0),
        formatted("the script is larger than the limit of {} MiB", kMostScriptMebibytes), "");
  }

  checkScriptStorage(text, findings);
  const SourcePtr meant = scriptAsMeant(text, setup.wanted, findings);
  texts.sources.push_back(meant);
  script = &parseRange(meant, meant->text());
  return *script;
}

const Script& Session::parseRange(const SourcePtr& source, std::string_view range) {
  // A tree is larger than its text. Only that of the file itself is limited by the file's size.
  constexpr std::size_t kTreeBytesPerByte = 16;

  const Script*& script = scriptsByText_[{range.data(), range.size()}].second;
  if (script == nullptr) {
    budget.spendBytes(scripts_.empty() ? 0
                                       : (range.size() + kTreeBytesPerByte) * kTreeBytesPerByte);
    script = &scripts_.emplace_back(source, range, budget, findings);
  }
  return *script;
}

SourcePtr Session::findFile(const Value& path, const Search& search) {
  if (const auto found = writtenNames_.find(baseName(path.text)); found != writtenNames_.end()) {
    WrittenFile& written = writtenFiles_[found->second];
    if (!written.source) {
      written.source = written.content.text.asSource();
    }
    return written.source;
  }

  for (const std::string& candidate : candidatesFor(path.text, search, *file_)) {
    const std::string normal = normalPath(candidate);
    if (const auto loaded = loadedFiles_.find(normal); loaded != loadedFiles_.end()) {
      return loaded->second;
    }

    const std::optional<FileStatus> status = setup.reader.status(normal);
    if (status && !status->isFolder) {
      return load(normal, path.origin);
    }
  }
  return nullptr;
}

SourcePtr Session::load(const std::string& path, const Origin& namedAt) {
  if (path == normalPath(file_->name()) && !file_->isEmbedded()) {
    return file_;
  }
  if (loadedFiles_.size() == kMostLoadedFiles) {
    throw LimitReached(
        namedAt, formatted("the script loads more than the limit of {} files", kMostLoadedFiles),
        "check its parts one by one");
  }
  return loadedFiles_[path] = readSource(setup.reader, path, namedAt, findings);
}

void Session::writeFile(const Value& path, Stream content, bool appends) {
  const std::string name = baseName(path.text);
  const auto earlier = writtenNames_.find(name);

  if (!content.isKnown) {
    writtenNames_.erase(name);
    return;
  }
  budget.spendOn(content.text);

  if (appends && earlier != writtenNames_.end()) {
    WrittenFile& file = writtenFiles_[earlier->second];
    file.content.text.append(content.text);
    file.content.isDocument = file.content.isDocument || content.isDocument;
    file.source = nullptr;
    return;
  }

  writtenNames_[name] = writtenFiles_.size();
  writtenFiles_.push_back({name, std::move(content)});
}

void Session::addDocument(const Value& text) {
  budget.spendOn(text);
  writtenFiles_.push_back({.content = {.text = text, .isDocument = true}});
}

void Session::noteLaunchesOf(const Source& file) {
  if (!file.isEmbedded() && &file != file_.get()) {
    launchingFiles_.insert(normalPath(file.name()));
  }
}

void Session::noteMissingScript(const Value& path) {
  missingScripts_.insert(asWritten(baseName(path.text)));
}

ShellReading Session::result() && {
  ShellReading reading{.commands = std::move(commands),
                       .assumed = {assumptions.made().begin(), assumptions.made().end()},
                       .launchingFiles = {launchingFiles_.begin(), launchingFiles_.end()},
                       .missingScripts = {missingScripts_.begin(), missingScripts_.end()},
                       .texts = std::move(texts)};

  // A loop may write the same text many times.
  std::set<std::string_view> seen;
  for (const WrittenFile& file : writtenFiles_) {
    if (file.content.isDocument && !file.source && seen.insert(file.content.text.text).second) {
      reading.documents.push_back({asWritten(file.name), file.content.text.asSource()});
    }
  }
  return reading;
}

}  // namespace moeconf::shell
