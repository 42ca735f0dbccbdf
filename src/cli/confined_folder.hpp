#pragma once

#include <string>
#include <string_view>

namespace moeconf::cli {

/// Owns an open file, or none.
class Descriptor {
 public:
  /// Takes the result of a system call, which is negative after a failure.
  explicit Descriptor(int result) : number_(result) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  /// Leaves errno as it is, so that the cause of a failure can still be reported.
  ~Descriptor();

  bool isOpen() const { return number_ >= 0; }
  int number() const { return number_; }
  /// Returns false on failure. A network file system may report a full disk only here.
  bool close();

 private:
  int number_;
};

/// The only way in which moeconf changes the disk. Each name is a path inside the folder. It is
/// followed one step at a time and never through a symbolic link, so nothing outside the folder
/// can change, even if a link appears during the run. Problems throw `Failure`.
class ConfinedFolder {
 public:
  /// The folder must exist. Its own path is the user's choice, and may go through links.
  explicit ConfinedFolder(std::string path);

  /// Keeps other runs from writing here, until this object ends.
  void lock() const;
  /// Writes the folder's entries to the disk.
  void flush() const;

  /// Writes a file's next content beside it, and makes the folders on the way.
  void stage(const std::string& name, std::string_view text, unsigned mode) const;
  /// Puts the staged content in the file's place, at once.
  void commit(const std::string& name) const;
  /// Removes the staged content. It never fails.
  void discard(const std::string& name) const;

  /// Removes a file, or a link itself. It does nothing if there is none.
  void remove(const std::string& name) const;
  void removeFolderIfEmpty(const std::string& name) const;
  /// Does nothing to a link.
  void setMode(const std::string& name, unsigned mode) const;

 private:
  enum class Missing { Fail, Create };

  /// Not open after a failure, whose cause is then in errno.
  Descriptor openParent(const std::string& name, Missing missing) const;
  bool unlinkEntry(const std::string& name, int flags) const;

  std::string path_;
  Descriptor root_;
};

/// Whether a file's name is one that `ConfinedFolder::stage` uses.
bool isStagedName(std::string_view fileName);

/// A file's next content, written and synced beside it. The file itself changes only on `commit`.
class StagedFile {
 public:
  StagedFile(const ConfinedFolder& folder, std::string name, std::string_view text, unsigned mode);
  StagedFile(StagedFile&& other) noexcept;
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  StagedFile& operator=(StagedFile&&) = delete;
  ~StagedFile();

  void commit();

 private:
  const ConfinedFolder& folder_;
  std::string name_;
  bool isPending_ = true;
};

}  // namespace moeconf::cli
