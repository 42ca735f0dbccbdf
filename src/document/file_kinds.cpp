#include "document/file_kinds.hpp"

#include <array>

#include "document/text.hpp"

namespace moeconf {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kZipStart = "PK\x03\x04";
/// The container of the Office formats before 2007, and of WPS Office's own.
constexpr std::string_view kCompoundFileStart = "\xD0\xCF\x11\xE0";

constexpr std::string_view kSaveAsCsv = "save it as CSV";
constexpr std::string_view kCopyText = "copy the text into a plain text file";
constexpr std::string_view kUnpack = "unpack it, and name what it holds";

struct BinarySignature {
  std::string_view start;
  /// With either of these, a container is of this kind. Both are empty for the container itself.
  std::string_view extension;
  std::string_view member;
  BinaryKind kind;
};

/// The first match counts.
constexpr auto kBinarySignatures = std::to_array<BinarySignature>({
    {kZipStart, ".et", "", {"a WPS workbook", kSaveAsCsv}},
    {kZipStart, ".xlsx", "xl/workbook.", {"an Excel workbook", kSaveAsCsv}},
    {kZipStart, ".ods", "opendocument.spreadsheet", {"an OpenDocument workbook", kSaveAsCsv}},
    {kZipStart, ".docx", "word/document.", {"a Word document", kCopyText}},
    {kZipStart, "", "", {"a zip archive", kUnpack}},
    {kCompoundFileStart, ".et", "", {"a WPS workbook", kSaveAsCsv}},
    {kCompoundFileStart, ".xls", "W\0o\0r\0k\0b\0o\0o\0k"sv, {"an Excel workbook", kSaveAsCsv}},
    {kCompoundFileStart, ".doc", "W\0o\0r\0d\0D\0o\0c"sv, {"a Word document", kCopyText}},
    {kCompoundFileStart, "", "", {"an Office document", "save it as CSV or as plain text"}},
    {"\x1F\x8B", "", "", {"a gzip archive", kUnpack}},
    {"\xFD"
     "7zXZ",
     "",
     "",
     {"an xz archive", kUnpack}},
    {"7z\xBC\xAF", "", "", {"a 7-Zip archive", kUnpack}},
    {"Rar!\x1A", "", "", {"a RAR archive", kUnpack}},
    {"%PDF-", "", "", {"a PDF document", kCopyText}},
    {"{\\rtf", "", "", {"a rich text document", kCopyText}},
    {"\x89PNG", "", "", {"a PNG picture", kCopyText}},
    {"\xFF\xD8\xFF", "", "", {"a JPEG picture", kCopyText}},
});

bool matchesSignature(const BinarySignature& signature, std::string_view path,
                      std::string_view bytes) {
  if (!bytes.starts_with(signature.start)) {
    return false;
  }
  const bool hasMember = !signature.member.empty() && contains(bytes, signature.member);
  return hasMember || lower(path).ends_with(signature.extension);
}

}  // namespace

std::optional<BinaryKind> binaryKindOf(std::string_view path, std::string_view bytes) {
  for (const BinarySignature& signature : kBinarySignatures) {
    if (matchesSignature(signature, path, bytes)) {
      return signature.kind;
    }
  }
  return std::nullopt;
}

std::string notTextMessage(const BinaryKind& kind) {
  return formatted("this is {}, not a text file; {}", kind.name, kind.help);
}

}  // namespace moeconf
