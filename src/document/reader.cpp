#include "document/reader.hpp"

#include <algorithm>

#include "document/file_kinds.hpp"
#include "document/pasted.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// DOS tools append this byte to mark the end of a file.
constexpr char kDosEndOfFile = '\x1A';

bool isControlByte(char byte) {
  const bool belowSpace = static_cast<unsigned char>(byte) < ' ';
  return belowSpace && byte != '\n' && byte != '\t';
}

/// Converts a file's bytes in place, and returns how they were stored. Returns nothing for invalid
/// UTF-16.
std::optional<Storage> convertToPlainUtf8(std::string& bytes) {
  Storage storage;
  if (auto decoder = Utf16Decoder::detect(bytes)) {
    std::optional<std::string> text = decoder->decodeLastChunk(bytes);
    if (!text) {
      return std::nullopt;
    }
    bytes = std::move(*text);
    storage.utf16 = true;
  }

  storage.byteOrderMark = bytes.starts_with(kUtf8ByteOrderMark);
  if (storage.byteOrderMark) {
    bytes.erase(0, kUtf8ByteOrderMark.size());
  }

  storage.carriageReturns = contains(bytes, "\r");
  bytes = withUnixLineEnds(std::move(bytes));

  if (bytes.ends_with(kDosEndOfFile)) {
    bytes.pop_back();
  }
  return storage;
}

bool assignsVariable(std::string_view line) {
  return isVariableName(line.substr(0, line.find('='))) && contains(line, "=");
}

/// A script and a variable's value may hold any control character but zero, such as the ESC that
/// starts a colour.
std::optional<std::size_t> firstForeignControl(const Source& source) {
  const std::string_view text = source.text();
  if (std::ranges::none_of(text, isControlByte)) {
    return std::nullopt;
  }

  const bool isScript = text.starts_with("#!") || source.name().ends_with(".sh");
  for (const std::string_view line : split(text, "\n")) {
    const bool mayHoldControls = isScript || assignsVariable(line);
    const auto isForeign = [&](char byte) {
      return mayHoldControls ? byte == '\0' : isControlByte(byte);
    };
    if (const auto* found = std::ranges::find_if(line, isForeign); found != line.end()) {
      return static_cast<std::size_t>(found - text.data());
    }
  }
  return std::nullopt;
}

/// Reports the first control character that the file may not have.
bool reportBinaryFile(const std::shared_ptr<Source>& source, Findings& findings) {
  const std::optional<std::size_t> control = firstForeignControl(*source);
  if (!control) {
    return false;
  }

  // A binary file may hold anything, so the finding must show no part of it.
  source->markAsHoldingPasswords();
  const Origin origin = Origin::in(source, *control);
  const int code = static_cast<unsigned char>(source->text()[*control]);
  findings
      .add("encoding", {origin},
           formatted("control character 0x{:02x}: this is not a text file", code))
      .help("save it as UTF-8 text");
  return true;
}

}  // namespace

std::unique_ptr<std::istream> openFile(const Reader& reader, const std::string& path,
                                       const Origin& namedAt, Findings& findings) {
  OpenedFile file = reader.open(path);
  if (!file.stream) {
    const Origin origin = namedAt.source ? namedAt : Origin::named(path, Standing::Written);
    const auto pasted = pastedIn(path);
    findings.add("unreadable-file", {origin}, formatted("cannot read {}: {}", path, file.failure))
        .note(pasted ? "the path has " + described(*pasted) : "");
  }
  return std::move(file.stream);
}

void readUpTo(std::istream& stream, std::size_t limit, std::string& bytes) {
  // Most files are small. For a large one, the buffer doubles with each read.
  constexpr std::size_t kSmallestRead = 2048;
  constexpr std::size_t kLargestRead = kMebibyte;

  while (stream && bytes.size() <= limit) {
    const std::size_t size = bytes.size();
    const std::size_t wanted = std::clamp(size, kSmallestRead, kLargestRead);
    bytes.resize(size + wanted);
    stream.read(&bytes[size], static_cast<std::streamsize>(wanted));
    bytes.resize(size + static_cast<std::size_t>(stream.gcount()));
  }
}

std::shared_ptr<Source> decode(const std::string& path, std::string bytes, Findings& findings) {
  const std::string name = path == "-" ? "<stdin>" : path;
  if (const auto kind = binaryKindOf(path, bytes)) {
    findings.add("encoding", {Origin::named(name, Standing::Written)}, notTextMessage(*kind));
    return nullptr;
  }
  if (bytes.size() > kMaxFileBytes) {
    findings.add("limit", {Origin::named(name, Standing::Written)},
                 formatted("the file is larger than the limit of {} MiB", kMaxFileMebibytes));
    return nullptr;
  }

  const std::optional<Storage> storage = convertToPlainUtf8(bytes);
  if (!storage) {
    findings.add("encoding", {Origin::named(name, Standing::Written)},
                 "the file is neither UTF-8 nor valid UTF-16");
    return nullptr;
  }

  auto source = std::make_shared<Source>(name, std::move(bytes), *storage);
  if (reportBinaryFile(source, findings)) {
    return nullptr;
  }
  return source;
}

std::optional<std::string> readFileBytes(const Reader& reader, const std::string& path,
                                         const Origin& namedAt, Findings& findings) {
  const auto stream = openFile(reader, path, namedAt, findings);
  if (!stream) {
    return std::nullopt;
  }

  std::string bytes;
  readUpTo(*stream, kMaxFileBytes, bytes);
  if (stream->bad()) {
    findings.add("unreadable-file", {namedAt}, formatted("cannot read {} to its end", path));
    return std::nullopt;
  }
  return bytes;
}

std::shared_ptr<Source> readSource(const Reader& reader, const std::string& path,
                                   const Origin& namedAt, Findings& findings) {
  if (std::shared_ptr<Source> embedded = reader.embeddedSource(path)) {
    return embedded;
  }

  std::optional<std::string> bytes = readFileBytes(reader, path, namedAt, findings);
  return bytes ? decode(path, std::move(*bytes), findings) : nullptr;
}

}  // namespace moeconf
