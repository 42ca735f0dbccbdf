// Many findings: none hides an error, and the counts stay true.
#include "document/findings.hpp"
#include "pipeline/report.hpp"
#include "support.hpp"

namespace moeconf::test {
namespace {

void addMany(int count, Severity severity, Findings& findings) {
  const Origin file = Origin::named("file", Standing::Written);
  for (int index = 0; index < count; ++index) {
    const Origin place = Origin::in(file.source, static_cast<std::size_t>(index));
    findings.add("env-value", {place}, formatted("{} {}", nameOf(severity), index))
        .warningIf(severity == Severity::Warning);
  }
}

TEST(FindingsCap, AnErrorAfterManyWarningsOfItsRuleIsShown) {
  for (const int warnings : {200, 250, 10'000, 10'050}) {
    Findings findings;
    addMany(warnings, Severity::Warning, findings);
    addMany(1, Severity::Error, findings);
    EXPECT_TRUE(findings.failed());

    const std::vector<Diagnostic> diagnostics = findings.diagnostics();
    EXPECT_EQ(rulesOf(diagnostics), Strings{"env-value"});
    EXPECT_EQ(rulesOf(diagnostics, Severity::Warning).size(), 200U);
    EXPECT_EQ(summarise(diagnostics).errors, 1);
    EXPECT_EQ(summarise(diagnostics).warnings, warnings);
  }
}

TEST(FindingsCap, TheNoteSaysHowManyOfWhichRule) {
  Findings findings;
  addMany(250, Severity::Warning, findings);
  EXPECT_FALSE(findings.failed());
  EXPECT_EQ(findings.diagnostics().back().message, "not shown: 50 more warnings of env-value");
}

TEST(FindingsCap, ErrorsAreShownFarBeyondIt) {
  Findings findings;
  addMany(4096, Severity::Error, findings);
  EXPECT_EQ(rulesOf(findings.diagnostics()).size(), 4096U);
}

TEST(FindingsCap, CountsSurviveAdoptionAndWaivers) {
  Findings trial;
  addMany(10'050, Severity::Error, trial);
  Findings findings;
  findings.adopt(std::move(trial));
  EXPECT_EQ(summarise(findings.diagnostics()).errors, 10'050);

  findings.waive("env-value");
  EXPECT_FALSE(findings.failed());
  EXPECT_EQ(summarise(findings.diagnostics()).errors, 0);
  EXPECT_GE(summarise(findings.diagnostics()).waived, 10'050);
}

}  // namespace
}  // namespace moeconf::test
