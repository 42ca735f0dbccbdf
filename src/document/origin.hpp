#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace moeconf {

/// How a file was stored before it was decoded. Some engines read only plain UTF-8 with LF line
/// ends.
struct Storage {
  bool byteOrderMark = false;
  bool utf16 = false;
  bool carriageReturns = false;
};

/// Lines and columns count from 1. As in `Diagnostic`, a source without lines has 0 for both.
struct Position {
  int line = 0;
  int column = 0;
};

class Source;
struct Origin;
using SourcePtr = std::shared_ptr<const Source>;

/// Says that a text, from `offset` up to the next anchor, stands at `sourceOffset` in `source`.
struct Anchor {
  std::uint32_t offset = 0;
  std::uint32_t sourceOffset = 0;
  SourcePtr source;
};

/// Something that values come from: a file, a flag or a preset.
class Source {
 public:
  /// A source that has a name and no lines.
  explicit Source(std::string label) : name_(std::move(label)) {}
  /// A flag, with the `KEY=VALUE` that it was given. Findings search that text for secrets.
  Source(std::string flag, std::string assignment)
      : name_(std::move(flag)), text_(std::move(assignment)) {}
  /// One line of a file that is streamed, so its text is not kept.
  Source(std::string path, int line) : name_(std::move(path)), start_{line, 1} {}
  /// A file with its decoded text.
  Source(std::string path, std::string text, Storage storage)
      : name_(std::move(path)),
        text_(std::move(text)),
        storage_(storage),
        isFile_(true),
        start_{1, 1} {}

  /// A text that stands inside other sources, such as a script in a manifest. The anchors are in
  /// rising order, and there is at least one.
  Source(std::string text, std::vector<Anchor> anchors)
      : name_(anchors.front().source->name_),
        text_(std::move(text)),
        isFile_(true),
        anchors_(std::move(anchors)) {}

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  const Storage& storage() const { return storage_; }
  bool isFile() const { return isFile_; }
  bool isEmbedded() const { return !anchors_.empty(); }
  /// For an embedded text: where the byte at `offset` stands in the source around it.
  Origin outerPlace(std::size_t offset) const;

  Position position(std::size_t offset) const;
  /// The line at `offset` with a caret under it, and a mask in place of each of `secrets`, which
  /// point into `text()`. It is empty if the source may hold passwords.
  std::string excerpt(std::size_t offset, const std::vector<std::string_view>& secrets) const;

  /// True if any word may be a password: in an inventory, or in a text that mentions passwords
  /// without showing which values they are. A message must not repeat a part of such a source
  /// without checking it.
  bool mayHoldPasswords() const;
  void markAsHoldingPasswords() { mayHoldPasswords_ = true; }

 private:
  /// Counts from 0.
  std::size_t lineIndex(std::size_t offset) const;

  std::string name_;
  std::string text_;
  Storage storage_;
  bool isFile_ = false;
  /// Where its text starts. If the source is not a file, that is the position of every value.
  Position start_;
  std::vector<Anchor> anchors_;

  // For a file, these are worked out when the first finding needs them. Any other source never
  // changes, so threads can share it.
  mutable std::optional<bool> mayHoldPasswords_;
  mutable std::vector<std::size_t> lineStarts_;
};

/// How deliberately a value was chosen. When several values conflict, the finding points at the
/// one with the highest standing.
enum class Standing : std::uint8_t {
  None,
  Default,
  Preset,
  Derived,
  /// In a user's file, but equal to the vendor's value.
  Usual,
  Written,
  Flag,
  Patch,
};

/// Where a value comes from.
struct Origin {
  SourcePtr source;
  /// Where the value and its key start in the source's text, in bytes.
  std::uint32_t offset = 0;
  std::uint32_t keyOffset = 0;
  Standing standing = Standing::None;

  static Origin in(SourcePtr source, std::size_t offset, Standing standing = Standing::Written) {
    const auto start = static_cast<std::uint32_t>(offset);
    return {std::move(source), start, start, standing};
  }
  static Origin named(std::string label, Standing standing);
  static Origin engineDefault() { return {nullptr, 0, 0, Standing::Default}; }

  /// The origin of this value's key.
  Origin key() const { return {source, keyOffset, keyOffset, standing}; }
  /// The origin of a value that is worked out from this one. Findings about it still point here.
  Origin derived() const { return {source, offset, keyOffset, Standing::Derived}; }

  /// The same place in the file itself, if the source is embedded in one.
  Origin inFile() const;

  bool fromUser() const { return standing >= Standing::Usual; }
  /// "prod.yaml:9", "--nodes", "preset A910_93/64k", "derived" or "default".
  std::string describe() const;
};

}  // namespace moeconf
