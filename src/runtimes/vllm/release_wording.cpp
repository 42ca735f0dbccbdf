// How the findings of the tables speak of releases.
#include "rules/advice.hpp"
#include "runtimes/vllm/table_rules.hpp"

namespace moeconf::vllm {

std::string releaseTitle(const Settings& settings) {
  const Release& release = settings.release();
  if (!release.isInTable()) {
    return settings.deployment().runtime().title;
  }
  return release.judgedAs == kMainBranch ? "main" : "release " + releaseName(release.judgedAs);
}

std::string doubtAbout(const Settings& settings) {
  const Release& release = settings.release();
  const std::string judgedAs = releaseName(release.judgedAs);

  switch (release.kind) {
    case Release::Kind::InTable:
      return formatted("this changed at about the time of {}, so it is not certain", judgedAs);
    case Release::Kind::Unnamed:
      return formatted("this depends on the release; to be sure, {}",
                       releaseAdvice(settings.deployment(), judgedAs));
    case Release::Kind::Older:
    case Release::Kind::Newer:
      break;
  }
  return formatted("moeconf has no table for release {}, and goes by {}",
                   *settings.deployment().engineVersion, judgedAs);
}

std::string whereItExists(Version first, std::optional<Version> last, const Settings& settings) {
  const Version release = settings.release().judgedAs;
  if (first > release) {
    return first == kMainBranch ? "only main has it"
                                : formatted("it came with release {}", releaseName(first));
  }
  if (last && *last < release) {
    return formatted("the last release that has it is {}", releaseName(*last));
  }
  return "earlier and later releases have it";
}

}  // namespace moeconf::vllm
