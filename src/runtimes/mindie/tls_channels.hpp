#pragma once

#include <array>
#include <string_view>

// Where config.json has the files of each TLS channel, by JSON Pointer.
namespace moeconf::mindie {

/// config.json names some files by a folder and a list of names.
struct FolderAndNames {
  std::string_view folder;
  std::string_view names;
};

struct TlsChannel {
  /// Its name in a spec.
  std::string_view name;
  std::string_view certificate;
  std::string_view key;
  /// Only releases before 3.0 have this key.
  std::string_view passphrase;
  FolderAndNames authority;
  FolderAndNames revocations;
};

inline constexpr std::string_view kNodeTlsEnabled = "/BackendConfig/interNodeTLSEnabled";

/// The three HTTP channels share this folder.
inline constexpr std::string_view kHttpCaFolder = "/ServerConfig/tlsCaPath";

inline constexpr TlsChannel kInferChannel{
    .name = "infer",
    .certificate = "/ServerConfig/tlsCert",
    .key = "/ServerConfig/tlsPk",
    .passphrase = "/ServerConfig/tlsPkPwd",
    .authority = {kHttpCaFolder, "/ServerConfig/tlsCaFile"},
    .revocations = {"/ServerConfig/tlsCrlPath", "/ServerConfig/tlsCrlFiles"}};

inline constexpr TlsChannel kManagementChannel{
    .name = "management",
    .certificate = "/ServerConfig/managementTlsCert",
    .key = "/ServerConfig/managementTlsPk",
    .passphrase = "/ServerConfig/managementTlsPkPwd",
    .authority = {kHttpCaFolder, "/ServerConfig/managementTlsCaFile"},
    .revocations = {"/ServerConfig/managementTlsCrlPath", "/ServerConfig/managementTlsCrlFiles"}};

inline constexpr TlsChannel kMetricsChannel{
    .name = "metrics",
    .certificate = "/ServerConfig/metricsTlsCert",
    .key = "/ServerConfig/metricsTlsPk",
    .passphrase = "/ServerConfig/metricsTlsPkPwd",
    .authority = {kHttpCaFolder, "/ServerConfig/metricsTlsCaFile"},
    .revocations = {"/ServerConfig/metricsTlsCrlPath", "/ServerConfig/metricsTlsCrlFiles"}};

/// Between the nodes of one instance.
inline constexpr TlsChannel kNodeChannel{
    .name = "cluster",
    .certificate = "/BackendConfig/interNodeTlsCert",
    .key = "/BackendConfig/interNodeTlsPk",
    .passphrase = "/BackendConfig/interNodeTlsPkPwd",
    .authority = {"/BackendConfig/interNodeTlsCaPath", "/BackendConfig/interNodeTlsCaFiles"},
    .revocations = {"/BackendConfig/interNodeTlsCrlPath", "/BackendConfig/interNodeTlsCrlFiles"}};

inline constexpr std::array kTlsChannels{kInferChannel, kManagementChannel, kMetricsChannel,
                                         kNodeChannel};

}  // namespace moeconf::mindie
