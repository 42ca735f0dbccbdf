// The tables under configs/runtimes/vllm/ are parsed row by row when they are needed. So these
// tests read every row once, and compare the names with the engine's.
#include <set>

#include "catalog/engine_catalog.hpp"
#include "pipeline/report.hpp"
#include "runtimes/vllm/relations.hpp"
#include "runtimes/vllm/server_settings.hpp"
#include "runtimes/vllm/settings.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::tables {
namespace {

using namespace vllm;

const std::vector<Version>& releasesOfTable() {
  static const auto kReleases = releasesInTable(*findEngineFacts("vllm").value().runtime);
  return kReleases;
}

bool hasSomeRelease(const Releases& releases) {
  return std::ranges::any_of(releasesOfTable(),
                             [&](Version each) { return releases.has(each) != Presence::Absent; });
}

/// With the names inside the terms that it uses.
void collectNames(const Expression& expression, std::set<std::string_view>& names) {
  if (expression.operation == Operation::During) {
    EXPECT_TRUE(hasSomeRelease(Releases(expression.word))) << expression.word;
  }
  if (expression.operation == Operation::Name && names.insert(expression.word).second) {
    if (const Expression* term = findTerm(expression.word)) {
      collectNames(*term, names);
    }
  }
  for (const Expression& operand : expression.operands) {
    collectNames(operand, names);
  }
}

std::set<std::string_view> namesOf(const Relation& relation) {
  std::set<std::string_view> names;
  collectNames(parseExpression(relation.subject()), names);
  collectNames(parseExpression(relation.line("when")), names);

  for (std::string_view text : {relation.line("which"), relation.line("help")}) {
    while (contains(text, "{")) {
      text.remove_prefix(text.find('{') + 1);
      EXPECT_TRUE(contains(text, "}"));
      collectNames(parseExpression(text.substr(0, text.find('}'))), names);
    }
  }
  return names;
}

void expectKnown(const std::set<std::string_view>& names) {
  for (const std::string_view name : names) {
    EXPECT_TRUE(isSettingName(name)) << name;
  }
}

void expectSoundRow(const OptionRow& row) {
  SCOPED_TRACE(row.name());
  EXPECT_TRUE(hasSomeRelease(row.releases()));
  EXPECT_NO_THROW(typeOf(row));
  EXPECT_NO_THROW(typeNamed(row.attribute("items").value_or("any")));
  EXPECT_NO_THROW(ruleNamed(row.attribute("rule").value_or("flag-value")));
  EXPECT_NE(newestRow(row.attribute("successor").value_or(row.name())), nullptr);
  EXPECT_TRUE(typeOf(row) != OptionType::Alias || row.has("successor"));

  for (const std::string_view key : row.attributeKeys()) {
    EXPECT_TRUE(oneOf(
        key, {"values", "choices", "open", "anycase", "min", "max", "above", "items", "strict",
              "null", "maybe-on", "keys", "default", "status", "successor", "rule"}))
        << key;
  }
  for (const std::string_view key : {"keys", "status"}) {
    EXPECT_TRUE(oneOf(row.attribute(key).value_or("refused"), {"refused", "ignored"}));
  }
  for (const std::string_view key : {"min", "max", "above"}) {
    EXPECT_TRUE(parseNumber(row.attribute(key).value_or("0")));
  }
  for (const std::string_view choice : split(row.attribute("choices").value_or(""), ",")) {
    EXPECT_TRUE(!contains(choice, "@") || hasSomeRelease(Releases(split(choice, "@").back())));
  }

  if (!row.condition().empty()) {
    std::set<std::string_view> names;
    collectNames(parseExpression(row.condition()), names);
    expectKnown(names);
  }
}

TEST(VllmTables, OptionsAreSortedAndWellFormed) {
  const OptionRows rows = optionTable().rows();
  EXPECT_TRUE(std::ranges::is_sorted(rows, {}, &OptionRow::name));
  std::ranges::for_each(rows, expectSoundRow);
}

TEST(VllmTables, AnOptionHasOneFormInARelease) {
  for (const OptionRow& row : optionTable().rows()) {
    const OptionRows forms = optionTable().named(row.name());
    if (forms.size() == 1 || &row != forms.data()) {
      continue;
    }

    for (const Version release : releasesOfTable()) {
      const auto isOfRelease = [&](const OptionRow& form) {
        return form.releases().has(release) != Presence::Absent;
      };
      EXPECT_LE(std::ranges::count_if(forms, isOfRelease), 1) << row.name();
    }
  }
}

void expectWellFormed(const Relation& relation, std::set<std::string_view>& used) {
  SCOPED_TRACE(relation.subject());
  EXPECT_TRUE(hasSomeRelease(relation.releases()));
  // Only a row of an error's rule may lower its severity.
  const Severity ofRule = ruleNamed(relation.rule()).rule.severity;
  EXPECT_TRUE(relation.severity() == nameOf(ofRule) ||
              (relation.severity() == "warning" && ofRule == Severity::Error));
  EXPECT_NO_THROW(ruleNamed(relation.rule()));
  for (const std::string_view keyword : {"which", "help", "source"}) {
    EXPECT_NE(relation.line(keyword), "") << keyword;
  }

  const auto names = namesOf(relation);
  expectKnown(names);
  used.insert(names.begin(), names.end());
}

TEST(VllmTables, RelationsAreWellFormed) {
  std::set<std::string_view> ofRoles;
  for (const Relation& relation : roleRelations()) {
    expectWellFormed(relation, ofRoles);
  }
  for (const std::string_view name : ofRoles) {
    EXPECT_FALSE(name.starts_with("--") && isPlacementFlagName(name.substr(2))) << name;
  }

  std::set<std::string_view> ofProcesses;
  for (const Relation& relation : processRelations()) {
    expectWellFormed(relation, ofProcesses);
  }
}

TEST(VllmTables, EachTermIsDefinedOnce) {
  std::set<std::string_view> defined;
  for (const std::string_view name : termNames()) {
    EXPECT_TRUE(defined.insert(name).second) << name;

    std::set<std::string_view> names;
    collectNames(*findTerm(name), names);
    EXPECT_FALSE(names.contains(name)) << name;
    expectKnown(names);
  }
}

TEST(VllmTables, ReleasesAreRangesListsAndDoubts) {
  const Releases releases("0.12-0.14,0.18,0.22?,0.23-");
  EXPECT_EQ(releases.has({0, 11}), Presence::Absent);
  EXPECT_EQ(releases.has({0, 14}), Presence::Present);
  EXPECT_EQ(releases.has({0, 17}), Presence::Absent);
  EXPECT_EQ(releases.has({0, 18}), Presence::Present);
  EXPECT_EQ(releases.has({0, 22}), Presence::InDoubt);
  EXPECT_EQ(releases.has(kMainBranch), Presence::Present);
  EXPECT_EQ(releases.last(), std::nullopt);
  EXPECT_EQ(Releases("0.11-0.21,0.22?").last(), (Version{0, 21}));
  EXPECT_THROW(Releases("0.x").has({0, 11}), std::logic_error);
}

TEST(VllmTables, ExpressionsFollowTheManual) {
  const serving::Built built = serving::build(serving::recipeSpec());
  const Deployment& deployment = built.compiled.value().effective;
  Role role = deployment.roles.front();
  role.options.set("seed", Node(Node::Kind::Unknown));
  role.options.setAt("/additional-config/scheduler_config/enable_balance_scheduling", true);
  const Settings settings(deployment, role);

  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"1 + 2 * 3 - 7 / 2 % 2", "6"},
      {"not 1 = 2 and (0 or 5)", "5"},
      {"if role = 'prefill' then --tensor-parallel-size else 0", "8"},
      {"--pipeline-parallel-size", "1"},
      {"given --pipeline-parallel-size", "false"},
      {"--block-size ?? --max-num-seqs", "8"},
      {"--block-size < 1", "false"},
      {"'[a]' in ['b' '[a]']", "true"},
      {"sum '20,20,21' + largest '1,5' + count '1,5'", "68"},
      {"connector.kv_connector ends 'V1' and during 0.22-0.23", "true"},
      {"$HCCL_BUFFSIZE = 256", "true"},
      // Release 0.23 does not read this key.
      {"--additional-config.scheduler_config.enable_balance_scheduling", "none"},
      {"--seed > 1", "an unknown value"},
      {"--seed > 1 and false", "false"},
      {"--seed > 1 or true", "true"},
      {"1 % 0", "an unknown value"},
  };
  for (const auto& [text, wanted] : cases) {
    Settings::Scope scope;
    EXPECT_EQ(settings.evaluate(parseExpression(text), scope).spelt(), wanted) << text;
  }

  for (const std::string_view broken : {"", "1 +", "(1", "1 2", "if 1 then 2", "1 in [2"}) {
    EXPECT_THROW(parseExpression(broken), std::logic_error) << broken;
  }
}

class VllmSurface : public WithData {};

TEST_F(VllmSurface, TheTableHasEachFlagInJustItsReleases) {
  const Node surface = parse(readFile(dataPath("engine/vllm-surface.json")));
  ASSERT_GT(surface["flags"].size(), 300U);

  for (const Node& flag : surface["flags"]) {
    const Version first = parseVersion(flag["first"].text()).value();
    const Version last = parseVersion(flag["last"].text()).value();

    for (const Version release : releasesOfTable()) {
      const OptionRow* row = rowAt(flagName(flag.key()), release);
      const bool isSurelyTaken =
          row != nullptr && isRead(*row) && row->releases().surelyHas(release);
      const bool isInRange = release >= first && release <= last;
      EXPECT_TRUE(isInRange ? row != nullptr : !isSurelyTaken)
          << flag.key() << " in " << releaseName(release);
    }
  }
}

}  // namespace
}  // namespace moeconf::test::tables
