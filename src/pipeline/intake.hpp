#pragma once

#include <map>
#include <set>

#include "pipeline/inputs.hpp"
#include "pipeline/rendered_files.hpp"

namespace moeconf {

/// Passes everything on to another reader, and remembers which files were opened.
class RecordingReader final : public Reader {
 public:
  explicit RecordingReader(const Reader& inner) : inner_(inner) {}

  OpenedFile open(const std::string& path) const override;
  std::optional<FileStatus> status(const std::string& path) const override {
    return inner_.status(path);
  }
  Strings list(const std::string& folder) const override { return inner_.list(folder); }
  std::optional<std::string> obstacle(const std::string& path) const override {
    return inner_.obstacle(path);
  }
  void progress(std::string_view what, std::size_t done,
                std::optional<std::size_t> total) const override {
    inner_.progress(what, done, total);
  }

  /// As `normalPath` gives them.
  const std::set<std::string>& opened() const { return opened_; }

 private:
  const Reader& inner_;
  mutable std::set<std::string> opened_;
};

/// Engine files that are read together, with what reading each of them found.
struct FileGroup {
  Files files;
  Findings findings;
};

/// Every path that a command was given or found is in one of these lists.
struct FileAccount {
  Strings checked;
  Strings manifests;
  std::vector<PassedOver> passedOver;
};

/// With the manifests.
Strings checkedPaths(const FileAccount& account);

/// Reads a command's files and folders, sorts them by kind, and accounts for each of them.
class Intake {
 public:
  Intake(const Strings& paths, const ShellVariables& variables, const Reader& reader);

  std::vector<SourcePtr> specs;
  std::map<std::string, FileGroup> groups;
  std::vector<SourcePtr> presetFiles;
  std::vector<SiteFile> namedSiteFiles;
  std::vector<SiteFile> foundSiteFiles;
  /// About manifests and the files that they list.
  Findings manifestFindings;

  /// For the stages that follow. A file that they read through it, such as a spec's inventory,
  /// counts as checked.
  const Reader& reader() const { return laterReads_; }

  /// Takes back a file that was sorted as one to check, unless another file uses it.
  void passOver(PassedOver passed);

  FileAccount account() const;

 private:
  struct ReadInput {
    InputPath path;
    Input input;
    Findings findings;
  };

  ReadInput read(InputPath path, const ShellVariables& variables);
  void sortAll(std::deque<ReadInput> inputs);
  void sort(const InputPath& path, Input input);
  void addEngineFile(const InputPath& path, File file);
  void addPassedOver(const InputPath& path, PassedOver passed);
  void admitFlagFilesThatScriptsName();
  bool wasUsed(const std::string& path) const;

  const Reader& disk_;
  RecordingReader laterReads_;
  RenderedFiles rendered_;
  std::vector<std::pair<InputPath, File>> doubtfulFlagFiles_;

  // All by their normal paths.
  std::set<std::string> checked_;
  std::set<std::string> manifests_;
  std::set<std::string> loadedByScripts_;
  std::map<std::string, PassedOver> passedOver_;
};

}  // namespace moeconf
