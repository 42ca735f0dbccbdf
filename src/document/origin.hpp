#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace moeconf {

/// How a file was stored before it was decoded. Some engines read plain UTF-8 with LF line ends
/// only.
struct Storage {
  bool byteOrderMark = false;
  bool utf16 = false;
  bool carriageReturns = false;
};

struct Position {
  int line = 0;
  int column = 0;
};

/// A file, a flag or a preset: something that values come from.
class Source {
 public:
  /// A source that has a name and no lines.
  explicit Source(std::string label) : name_(std::move(label)) {}
  /// One line of a file that is streamed, so that its text is not at hand.
  Source(std::string path, int line) : name_(std::move(path)), onlyPosition_{line, 1} {}
  Source(std::string path, std::string text, Storage storage)
      : name_(std::move(path)), text_(std::move(text)), storage_(storage), isFile_(true) {}

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  const Storage& storage() const { return storage_; }
  bool isFile() const { return isFile_; }
  Position position(std::size_t offset) const;
  /// The line at `offset` with a caret under it, or nothing where that could show a password.
  std::string excerpt(std::size_t offset) const;
  /// An inventory, or any text that names a password: no message may repeat a part of it unchecked.
  bool mayHoldPasswords() const;
  void markAsHoldingPasswords() { secrecy_ = Secrecy::Secret; }

 private:
  enum class Secrecy { Unexamined, Open, Secret };
  std::size_t lineIndex(std::size_t offset) const;

  std::string name_;
  std::string text_;
  Storage storage_;
  bool isFile_ = false;
  Position onlyPosition_;
  // Both are worked out when the first finding needs them.
  mutable Secrecy secrecy_ = Secrecy::Unexamined;
  mutable std::vector<std::size_t> lineStarts_;
};

using SourcePtr = std::shared_ptr<const Source>;

/// How deliberate a value is. When several values conflict, the finding points at the highest.
enum class Standing : std::uint8_t {
  None,
  Default,
  Preset,
  Derived,
  Usual,  // In a user's file, but equal to the vendor's value.
  Written,
  Flag,
  Patch,
};

struct Origin {
  SourcePtr source;
  std::uint32_t offset = 0;
  std::uint32_t keyOffset = 0;
  Standing standing = Standing::None;

  static Origin in(SourcePtr source, std::size_t offset, Standing standing = Standing::Written);
  static Origin named(std::string label, Standing standing);
  static Origin engineDefault() { return {nullptr, 0, 0, Standing::Default}; }

  /// The place of the key that this value stands under.
  Origin key() const { return {source, keyOffset, keyOffset, standing}; }
  /// For a value worked out from this one: findings about it still point here.
  Origin derived() const { return {source, offset, keyOffset, Standing::Derived}; }
  bool fromUser() const { return standing >= Standing::Usual; }
  /// "prod.yaml:9", "--nodes", "preset A910_93/64k", "derived" or "default".
  std::string describe() const;
};

}  // namespace moeconf
