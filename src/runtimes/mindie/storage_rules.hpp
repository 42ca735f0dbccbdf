#pragma once

#include "launch/reading.hpp"

// The rules on how a user's JSON file is stored.
namespace moeconf::mindie {

inline constexpr unsigned kLoosestConfigMode = 0640;
/// For the weight folder.
inline constexpr unsigned kLoosestFolderMode = 0750;
inline constexpr std::string_view kEncodingHelp = "save it as UTF-8 without a byte order mark";

/// The place for a finding about the whole file. Nothing if the file has no source.
std::optional<Origin> startOf(const File& file);
bool hasLooseMode(const FileStatus& status);

/// Checks the file's encoding and its mode, and that it is no link.
void checkStorage(const File& file, const ReadContext& context);

}  // namespace moeconf::mindie
