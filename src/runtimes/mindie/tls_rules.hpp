#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"

// The rule `tls-files`. From server_config.cpp, backend_config.cpp and utils/log/file_utils.cpp.
namespace moeconf::mindie {

/// Checks the paths that a server is given. It reads each of them below its install folder.
class TlsPaths {
 public:
  /// The errors are in doubt for a release before 3.0.
  TlsPaths(bool inDoubt, Findings& findings) : inDoubt_(inDoubt), findings_(findings) {}

  void checkFile(const Node& path);
  /// `source` is the value that gives the folder.
  void checkFolder(const std::string& folder, const Node& source);
  /// For the folder of the revocation lists between the nodes of an instance.
  void checkNodeRevocations(const std::string& folder, const Node& source);

 private:
  void checkPlace(const std::string& path, const Node& source);

  bool inDoubt_;
  /// Who writes one absolute path usually writes all of them so, and one finding is enough.
  bool hasSeenAbsolutePath_ = false;
  Findings& findings_;
};

/// For a whole config.json.
void checkTls(const Deployment& deployment, const Node& config, const Reader& reader,
              Findings& findings);

}  // namespace moeconf::mindie
