#include "cli/svg_file.hpp"

#include "cli/confined_folder.hpp"
#include "cli/disk.hpp"
#include "cli/exit.hpp"
#include "document/path.hpp"
#include "document/unicode.hpp"
#include "launch/file.hpp"

namespace moeconf::cli {
namespace {

/// The text after the XML declaration, the document type and the comments at its start.
std::string_view afterXmlProlog(std::string_view text) {
  if (text.starts_with(kUtf8ByteOrderMark)) {
    text.remove_prefix(kUtf8ByteOrderMark.size());
  }

  text = trim(text);
  while (text.starts_with("<?") || text.starts_with("<!")) {
    const std::string_view closer = text.starts_with("<!--") ? "-->" : ">";
    const std::size_t end = text.find(closer);
    if (end == std::string_view::npos) {
      break;
    }
    text = trim(text.substr(end + closer.size()));
  }
  return text;
}

bool mayReplaceWithSvg(const std::string& path) {
  // Enough for any prolog. The file may be a large one of another kind.
  constexpr std::size_t kBytesToInspect = kMebibyte;

  const std::optional<ExistingFile> existing = readExisting(path, kBytesToInspect);
  return !existing || existing->text.empty() || afterXmlProlog(existing->text).starts_with("<svg");
}

}  // namespace

void writeSvgFile(const std::string& path, std::string_view picture) {
  if (isSymbolicLink(path)) {
    throw Failure(formatted("--svg does not write through the link {}; name a file", path));
  }
  if (!mayReplaceWithSvg(path)) {
    throw Failure(
        formatted("--svg would replace {}, which is not an SVG; name another file", path));
  }

  const ConfinedFolder folder(parentPath(path));
  StagedFile(folder, baseName(path), picture, modeOf(FileFormat::Json)).commit();
}

}  // namespace moeconf::cli
