// The TLS files that MindIE demands, and the next steps that name them.
#include "mindie_support.hpp"
#include "program.hpp"

namespace moeconf::test::mindie {
namespace {

const std::string kOwnFiles = "tls: {caCert: certs/ca.pem, cert: certs/s.pem, key: certs/s.key";

std::string nextStepsOf(const std::string& spec) {
  const Sandbox box;
  box.write("spec.yaml", spec);
  const Outcome outcome = box.run("render spec.yaml -o out");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out + outcome.err;
}

TEST(MindieTls, SeveralNodesGetNoStockRevocationList) {
  const Texts files = rendered(kMixed);
  EXPECT_EQ(valueAt(files, "config/B/interNodeTlsCrlPath").text(), "");
  EXPECT_EQ(valueAt(files, "config/B/interNodeTlsCrlFiles").size(), 0U);
  EXPECT_EQ(valueAt(files, "config/ServerConfig/tlsCrlFiles").size(), 1U);

  EXPECT_EQ(specComplaints(kMixed + "tls: {cluster: {crl: certs/crl.pem}}"), "tls-files?");
  EXPECT_EQ(specComplaints(kOneHost + "tls: {cluster: {crl: certs/crl.pem}}"), "");
  EXPECT_EQ(specComplaints(kA2 + kOwnFiles + ", crl: certs/crl.pem}"), "tls-files?");
  EXPECT_EQ(specComplaints(kA3 + kOwnFiles + ", crl: certs/crl.pem}"), "");
}

TEST(MindieTls, OwnCertificatesGetNoStockRevocationLists) {
  EXPECT_FALSE(contains(rendered(kOneHost + kOwnFiles + "}").at("config.json"), "server_crl.pem"));

  const Texts files = rendered(kOneHost + kOwnFiles + ", infer: {crl: certs/crl.pem}}");
  EXPECT_EQ(valueAt(files, "config/ServerConfig/tlsCrlFiles/0").text(), "crl.pem");
  EXPECT_EQ(valueAt(files, "config/ServerConfig/metricsTlsCrlPath").text(), "");
}

TEST(MindieTls, PathsLieInSubfoldersOfTheInstallFolder) {
  for (const std::string& spec : {kOneHost, kA3}) {
    EXPECT_EQ(specComplaints(spec + kOwnFiles + "}"), "");
    EXPECT_EQ(specComplaints(spec + "tls: {caCert: ca.pem, cert: s.pem}"), "tls-files");
    EXPECT_EQ(specComplaints(spec + "tls: {infer: {cert: ../s.pem}}"), "tls-files");
    EXPECT_EQ(specComplaints(spec + "tls: {cert: /pki/s.pem, key: /pki/s.key}"), "tls-files?");
    EXPECT_EQ(specComplaints(spec + kOwnFiles + ", management: {caCert: other/ca.pem}}"),
              "unsupported-value");
  }
  expectEdits(rendered(kA3),
              {{"deploy/tls_config/metrics_tls_items/ca_cert: other/ca.pem", "tls-files?"}});
}

TEST(MindieTls, EachChannelNeedsItsFiles) {
  const std::string server = "config/ServerConfig/";
  expectEdits(
      withoutHostFolders(rendered(kOneHost)),
      {
          {server + "tlsCert: remove", "missing-key"},
          {server + "metricsTlsPk: ''", "tls-files"},
          {server + "tlsCaFile: [a, b, c, d]", "key-range"},
          {server + "metricsTlsCaFile: []", "key-range"},
          {server + "tlsCrlPath: security/certs", "tls-files"},
          {server + "tlsCaFile: [ca/]", "tls-files"},
          {server + "tlsCrlPath: remove", ""},
          {server + "tlsCert: remove, " + server + "httpsEnabled: false", ""},
          {formatted("{0}metricsTlsPk: '', {0}metricsPort: 1025, {0}managementPort: 1025", server),
           ""},
          {"config/B/interNodeTlsCrlPath: remove", "missing-key"},
          {"config/B/interNodeTlsCaFiles: []", "key-range"},
          {"config/B/interNodeTlsCert: ''", ""},
      });
  expectEdits(withoutHostFolders(rendered(kMixed)),
              {{"config/B/interNodeTlsCert: ''", "tls-files"}});
}

TEST(MindieTls, TheNextStepsNameTheFiles) {
  const std::string mixed = nextStepsOf(kMixed);
  EXPECT_TRUE(contains(mixed,
                       "infer: security/ca/ca.pem security/certs/server.pem "
                       "security/keys/server.key.pem security/certs/server_crl.pem\n"))
      << mixed;
  EXPECT_TRUE(contains(mixed,
                       "cluster: security/grpc/ca/ca.pem security/grpc/certs/server.pem "
                       "security/grpc/keys/server.key.pem\n"));
  EXPECT_FALSE(contains(nextStepsOf(kOneHost), "cluster:"));

  const std::string pods = nextStepsOf(kA2);
  for (const char* copy :
       {"the management CA copied to: security/infer/security/certs/management_ca.pem",
        "the metrics CA copied to: security/infer/security/certs/metrics_ca.pem"}) {
    EXPECT_TRUE(contains(pods, copy)) << pods;
  }

  for (const std::string& spec : {kMixed, kA2}) {
    EXPECT_FALSE(contains(nextStepsOf(spec + "tls: false"), "TLS"));
  }
}

}  // namespace
}  // namespace moeconf::test::mindie
