// What a release printed and stored must keep working. Each folder under tests/compat is frozen
// when its release is made: add a folder for a new one, and change an old one only to correct a
// result that was wrong.
#include <filesystem>

#include "document/print.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

/// Later releases may add fields, and reword what is meant for people.
void expectStillHolds(const Node& frozen, const Node& now, const std::string& where) {
  if (frozen.isObject() && now.isObject()) {
    for (const Node& member : frozen) {
      ASSERT_TRUE(now[member.key()].present()) << where << "/" << member.key();
      if (!oneOf(member.key(), {"message", "help", "notes"})) {
        expectStillHolds(member, now[member.key()], where + "/" + member.key());
      }
    }
  } else if (frozen.isArray() && now.isArray() && frozen.size() == now.size()) {
    for (std::size_t i = 0; i < frozen.size(); ++i) {
      expectStillHolds(frozen.item(i), now.item(i), formatted("{}/{}", where, i));
    }
  } else {
    EXPECT_TRUE(equal(frozen, now))
        << where << ": was " << toCompactJson(frozen) << ", is " << toCompactJson(now);
  }
}

void expectOutput(const Node& entry, const std::string& frozen, const std::string& now) {
  const std::string& comparison = entry["compare"].text();
  if (comparison == "tree") {
    return expectStillHolds(parse(frozen), parse(now), entry.key());
  }
  if (comparison != "lines") {
    EXPECT_EQ(now, frozen) << entry.key();
    return;
  }
  const auto lines = split(now, "\n");
  for (const std::string_view line : split(frozen, "\n")) {
    EXPECT_TRUE(holds(lines, line)) << entry.key() << " lost " << line;
  }
}

TEST(Compatibility, EveryReleasesCommandLinesStillGiveTheirOutput) {
  int commands = 0;
  for (const auto& release : std::filesystem::directory_iterator(sourcePath("tests/compat"))) {
    const Sandbox box;
    ASSERT_EQ(box.shell(formatted("cp -r {}/. . && chmod -R u+w,g-w,o-rwx .",
                                  shellWord(release.path().string())))
                  .status,
              0);
    for (const Node& entry : box.readTree("cases.yaml")) {
      const Outcome outcome = box.shell(entry["run"].text());
      EXPECT_EQ(outcome.status, entry["status"].integer().value_or(0)) << entry.key() << "\n"
                                                                       << outcome.err;
      expectOutput(entry, box.read("expected/" + entry.key()), outcome.out);
      ++commands;
    }
  }
  EXPECT_GE(commands, 20);
}

}  // namespace
}  // namespace moeconf::test
