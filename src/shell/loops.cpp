#include "shell/interpreter.hpp"

namespace moeconf::shell {
namespace {

bool isConstantCondition(const Command& list) {
  if (list.parts.size() != 1) {
    return false;
  }

  const Command& only = list.parts.front();
  const auto isLiteral = [](const Word& word) {
    return std::ranges::all_of(word.token->parts, &WordPart::isLiteral);
  };
  return only.kind == Command::Kind::Simple && !only.words.empty() &&
         oneOf(only.words.front().token->text, {"true", "false", ":", "["}) &&
         std::ranges::all_of(only.words, isLiteral);
}

bool namesFiles(const Word& word) {
  return std::ranges::any_of(word.token->parts, [](const WordPart& part) {
    return part.isUnquotedLiteral() && containsAny(part.text, {"*", "?", "["});
  });
}

}  // namespace

void Interpreter::runWhile(const Command& loop) {
  const auto test = [&] {
    run(loop.parts.front());
    if (loop.kind == Command::Kind::Until && paths_.status) {
      paths_.status = !*paths_.status;
    }
  };
  runRounds({.test = test,
             .body = loop.parts.back(),
             .isEndless = isConstantCondition(loop.parts.front())});
}

void Interpreter::runFor(const Command& loop) {
  if (loop.words.empty()) {
    return;
  }
  const Token& variable = *loop.words.front().token;

  Values items;
  const auto words = std::span(loop.words).subspan(std::min<std::size_t>(loop.words.size(), 2));
  for (const Word& word : words) {
    expander_.expandWord(*word.token, items);
  }
  if (loop.words.size() == 1) {
    const WordPart arguments{.kind = WordPart::Kind::Variable, .quoted = true, .text = kArguments};
    expander_.expandWord({.offset = variable.offset, .parts = {&arguments, 1}}, items);
  }

  const bool isKnown = std::ranges::none_of(items, &Value::isUncertain) &&
                       std::ranges::none_of(words, namesFiles) && loop.tokens.front().text == "for";
  std::size_t next = 0;

  const auto test = [&] {
    if (!isKnown) {
      assignUnknown(variable.text, Origin::in(source_, variable.offset));
      paths_.status.reset();
      return;
    }

    paths_.status = next < items.size();
    if (next < items.size()) {
      assign(variable.text, std::move(items[next++]));
    }
  };
  runRounds({.test = test, .body = loop.parts.front()});
}

void Interpreter::runCountingFor(const Command& loop) {
  const std::string_view head = loop.tokens.front().text;
  const std::size_t first = head.find(';');
  const std::size_t last = head.rfind(';');
  if (first == last || !head.ends_with("))")) {
    return;
  }

  const std::string_view condition = head.substr(first + 1, last - first - 1);
  const bool isEndless = trim(condition).empty();
  const auto test = [&] {
    paths_.status = true;
    if (!isEndless) {
      testArithmetic(condition);
    }
  };

  expander_.calculateRange(head.substr(2, first - 2));
  runRounds(
      {.test = test,
       .body = loop.parts.front(),
       .advance = [&] { expander_.calculateRange(head.substr(last + 1, head.size() - last - 3)); },
       .isEndless = isEndless});
}

void Interpreter::runRounds(const Rounds& rounds) {
  // A loop that waits for something outside the script is no fault, although it does not end here.
  constexpr std::size_t kMostRoundsOfEndlessLoop = 16;

  Loop loop;
  targets_.loops.push_back(&loop);
  const std::size_t programsBefore = session_.programsRun;

  for (std::size_t done = 0; paths_.isAlive; ++done) {
    const std::size_t commandsBefore = session_.commands.size();
    session_.budget.spendSteps();
    rounds.test();

    const bool waits = rounds.isEndless && done >= kMostRoundsOfEndlessLoop &&
                       session_.programsRun > programsBefore;
    if (!paths_.status || waits) {
      runUncertainRounds(rounds, loop, commandsBefore);
    } else {
      runRound(rounds, loop, false);
    }
  }

  targets_.loops.pop_back();
  paths_.arriveFrom(loop.broken);
  paths_.status.reset();
}

/// Goes on from the loop's test.
void Interpreter::runRound(const Rounds& rounds, Loop& loop, bool isUncertain) {
  Paths::Waiting inside;
  divide(inside, loop.broken);
  paths_.arriveFrom(inside);
  inBranch(isUncertain, [&] { run(rounds.body); });

  paths_.arriveFrom(loop.continued);
  if (paths_.isAlive && rounds.advance) {
    rounds.advance();
  }
}

/// Repeats the body and the test until what is known holds for every round. Of the commands from
/// `firstCommand` on, only those of the last round stay.
void Interpreter::runUncertainRounds(const Rounds& rounds, Loop& loop, std::size_t firstCommand) {
  constexpr int kMostRoundsByItems = 3;

  printUnknown();
  for (int done = 1; paths_.isAlive; ++done) {
    Variables::Snapshot before(variables_);
    runRound(rounds, loop, !rounds.isEndless);
    if (paths_.isAlive) {
      rounds.test();
    }

    paths_.status = rounds.isEndless ? paths_.status : std::nullopt;
    paths_.isAlive =
        paths_.isAlive && (done <= kMostRoundsByItems ? variables_.merge(before)
                                                      : variables_.mergeWholeValues(before));
    if (paths_.isAlive) {
      session_.commands.resize(firstCommand);
    }
  }
}

}  // namespace moeconf::shell
