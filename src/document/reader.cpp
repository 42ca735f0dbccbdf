#include "document/reader.hpp"

#include "document/unicode.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool isStrayControl(char c) {
  return static_cast<unsigned char>(c) < 0x20 && c != '\n' && c != '\t';
}

}  // namespace

std::unique_ptr<std::istream> openFile(const Reader& reader, const std::string& path,
                                       const Origin& namedAt, Findings& findings) {
  OpenedFile file = reader.open(path);
  if (!file.stream) {
    findings.add("unreadable-file",
                 {namedAt.source ? namedAt : Origin::named(path, Standing::Written)},
                 formatted("cannot read {}: {}", path, file.failure));
  }
  return std::move(file.stream);
}

void readUpTo(std::istream& stream, std::size_t limit, std::string& bytes) {
  while (stream && bytes.size() <= limit) {
    const std::size_t size = bytes.size();
    const std::size_t chunk = std::clamp<std::size_t>(size, 2048, kMebibyte);
    bytes.resize(size + chunk);
    stream.read(&bytes[size], static_cast<std::streamsize>(chunk));
    bytes.resize(size + static_cast<std::size_t>(stream.gcount()));
  }
}

std::shared_ptr<Source> decode(const std::string& path, std::string bytes, Findings& findings) {
  const std::string name = path == "-" ? "<stdin>" : path;
  if (bytes.size() > kMaxFileBytes) {
    findings.add("limit", {Origin::named(name, Standing::Written)},
                 "the file is larger than the limit of 8 MiB");
    return nullptr;
  }
  Storage storage;
  if (const auto bigEndian = utf16IsBigEndian(bytes)) {
    auto text = utf8FromUtf16(bytes, *bigEndian);
    if (!text) {
      findings.add("encoding", {Origin::named(name, Standing::Written)},
                   "the file is neither UTF-8 nor valid UTF-16");
      return nullptr;
    }
    bytes = std::move(*text);
    storage.utf16 = true;
  }
  storage.byteOrderMark = bytes.starts_with(kByteOrderMark);
  if (storage.byteOrderMark) {
    bytes.erase(0, kByteOrderMark.size());
  }
  storage.carriageReturns = contains(bytes, "\r");
  if (storage.carriageReturns) {
    bytes = replaced(replaced(bytes, "\r\n", "\n"), "\r", "\n");
  }
  if (bytes.ends_with('\x1A')) {
    bytes.pop_back();  // The end-of-file mark that DOS tools append.
  }

  auto source = std::make_shared<Source>(name, std::move(bytes), storage);
  const std::string& text = source->text();
  if (const auto stray = std::ranges::find_if(text, isStrayControl); stray != text.end()) {
    source->markAsHoldingPasswords();
    findings
        .add("encoding", {Origin::in(source, static_cast<std::size_t>(stray - text.begin()))},
             formatted("control character 0x{:02x}: this is not a text file",
                       static_cast<int>(*stray)))
        .help("save it as UTF-8 text");
    return nullptr;
  }
  return source;
}

std::shared_ptr<Source> readSource(const Reader& reader, const std::string& path,
                                   const Origin& namedAt, Findings& findings) {
  const auto stream = openFile(reader, path, namedAt, findings);
  if (!stream) {
    return nullptr;
  }
  std::string bytes;
  readUpTo(*stream, kMaxFileBytes, bytes);
  if (stream->bad()) {
    findings.add("unreadable-file", {namedAt}, formatted("cannot read {} to its end", path));
    return nullptr;
  }
  return decode(path, std::move(bytes), findings);
}

}  // namespace moeconf
