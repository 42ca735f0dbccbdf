#include "shell/conditions.hpp"
#include "shell/interpreter.hpp"

namespace moeconf::shell {

Interpreter::Interpreter(Session& session)
    : session_(session),
      source_(session.file()),
      variables_(session.budget),
      paths_(variables_),
      environment_(variables_, session.setup.essential, session.budget),
      expander_({.source = source_,
                 .variables = variables_,
                 .given = session.setup.given,
                 .status = paths_.status,
                 .assumptions = session.assumptions,
                 .budget = session.budget,
                 .outputOf = [this](std::string_view commands) { return outputOf(commands); }}) {}

void Interpreter::run(const Command& command) {
  if (!paths_.isAlive) {
    return;
  }

  session_.budget.moveTo(source_, command.offset);
  session_.budget.spendSteps();
  const Budget::Level level(session_.budget);

  if (command.isInBackground) {
    const std::size_t firstCommand = session_.commands.size();
    inSubshell([&] { runRedirected(command); });
    sendToBackground(firstCommand);
    paths_.status = true;
    return;
  }

  runRedirected(command);
  if (command.isNegated && paths_.status) {
    paths_.status = !*paths_.status;
  }
}

void Interpreter::runBare(const Command& command) {
  switch (command.kind) {
    case Command::Kind::Simple:
      runSimple(command);
      break;
    case Command::Kind::List:
    case Command::Kind::CaseArm:
      for (const Command& part : command.parts) {
        run(part);
      }
      break;
    case Command::Kind::Chain:
      runChain(command);
      break;
    case Command::Kind::Pipeline:
      runPipeline(command);
      break;
    case Command::Kind::Subshell:
      inSubshell([&] { run(command.parts.front()); });
      break;
    case Command::Kind::If:
      runIf(command);
      break;
    case Command::Kind::While:
    case Command::Kind::Until:
      runWhile(command);
      break;
    case Command::Kind::For:
      runFor(command);
      break;
    case Command::Kind::CountingFor:
      runCountingFor(command);
      break;
    case Command::Kind::Case:
      runCase(command);
      break;
    case Command::Kind::Function:
      functions_[std::string(command.words.front().token->text)] = {source_, &command};
      paths_.status = true;
      break;
    case Command::Kind::Test:
      paths_.status = testTokens(command.tokens, expander_, session_.assumptions, session_.budget);
      break;
    case Command::Kind::Arithmetic:
      testArithmetic(command.tokens.front().text);
      break;
  }
}

void Interpreter::testArithmetic(std::string_view expression) {
  const Number value = expander_.calculateRange(expression).value;
  paths_.status = value ? Truth(*value != 0) : std::nullopt;
}

void Interpreter::divide(Paths::Waiting& afterSuccess, Paths::Waiting& afterFailure) {
  // The two ways may print different things.
  if (paths_.isAlive && !paths_.status) {
    printUnknown();
  }
  paths_.divide(afterSuccess, afterFailure);
}

void Interpreter::inBranch(bool isUncertain, const Action& action) {
  const std::size_t outer = session_.branch;
  session_.branch = isUncertain ? ++session_.newestBranch : outer;
  action();
  session_.branch = outer;
}

void Interpreter::runChain(const Command& chain) {
  Paths::Waiting succeeded;
  Paths::Waiting failed;

  run(chain.parts.front());
  for (const Command& link : std::span(chain.parts).subspan(1)) {
    divide(succeeded, failed);

    const bool isUncertain = succeeded.hasAny() && failed.hasAny();
    paths_.arriveFrom(link.joint == Token::Kind::And ? succeeded : failed);
    inBranch(isUncertain, [&] { run(link); });
  }

  paths_.arriveFrom(succeeded);
  paths_.arriveFrom(failed);
}

void Interpreter::runIf(const Command& command) {
  Paths::Waiting done;
  bool isUncertain = false;

  std::span rest(command.parts);
  for (; rest.size() > 1 && paths_.isAlive; rest = rest.subspan(2)) {
    Paths::Waiting taken;
    Paths::Waiting passed;
    inBranch(isUncertain, [&] { run(rest[0]); });
    divide(taken, passed);

    isUncertain = isUncertain || (taken.hasAny() && passed.hasAny());
    paths_.arriveFrom(taken);
    inBranch(isUncertain, [&] { run(rest[1]); });
    paths_.leaveFor(done);
    paths_.arriveFrom(passed);
  }

  paths_.status = true;
  if (rest.size() == 1) {
    inBranch(isUncertain, [&] { run(rest.front()); });
  }
  paths_.arriveFrom(done);
}

void Interpreter::runCase(const Command& command) {
  if (command.words.empty()) {
    return;
  }

  const std::string text = expander_.expandText(*command.words.front().token).text;
  Paths::Waiting done;
  bool isUncertain = false;

  for (std::size_t index = 0; index < command.parts.size() && paths_.isAlive; ++index) {
    const Command& arm = command.parts[index];
    Truth matches = false;
    for (const Word& word : arm.words) {
      const Value pattern =
          word.token != nullptr ? expander_.expandPattern(*word.token) : Value::of(Hole(), {});
      matches =
          either(matches, testPattern(text, pattern.text, session_.assumptions, session_.budget));
    }

    Paths::Waiting taken;
    Paths::Waiting passed;
    paths_.status = matches;
    divide(taken, passed);

    isUncertain = isUncertain || !matches;
    paths_.arriveFrom(taken);
    inBranch(isUncertain, [&] { runCaseArm(command, index); });

    const bool testsOn = !arm.tokens.empty() && arm.tokens.front().text == ";;&";
    paths_.leaveFor(testsOn ? passed : done);
    paths_.arriveFrom(passed);
  }

  paths_.status = true;
  paths_.arriveFrom(done);
}

/// After `;&`, the next arm runs too.
void Interpreter::runCaseArm(const Command& command, std::size_t arm) {
  paths_.status = true;
  for (const Command& each : std::span(command.parts).subspan(arm)) {
    run(each);
    if (each.tokens.empty() || each.tokens.front().text != ";&") {
      break;
    }
  }
}

void Interpreter::runPipeline(const Command& pipeline) {
  Stream* const outerInput = input_;
  Stream* const outerOutput = output_;
  Stream passedOn;
  bool allSucceed = true;

  for (const Command& part : pipeline.parts) {
    Stream printed;
    output_ = &part == &pipeline.parts.back() ? outerOutput : &printed;
    inSubshell([&] { run(part); });

    // With `pipefail`, an earlier command decides too.
    if (paths_.status == true && !allSucceed) {
      paths_.status.reset();
    }
    allSucceed = paths_.status == true;

    passedOn = std::move(printed);
    input_ = &passedOn;
  }

  input_ = outerInput;
  output_ = outerOutput;
}

void Interpreter::inSubshell(const Action& action) {
  Variables::Snapshot before(variables_);
  Paths::Waiting exited;
  SavedVariables locals;
  Targets outer =
      std::exchange(targets_, {.returned = &exited, .exited = &exited, .locals = &locals});
  const bool exportedAll = exportsAll_;

  action();

  paths_.arriveFrom(exited);
  if (!std::exchange(paths_.isAlive, true)) {
    paths_.status.reset();
  }
  exportsAll_ = exportedAll;
  targets_ = std::move(outer);
  variables_.restore(before);
}

void Interpreter::sendToBackground(std::size_t firstCommand) {
  for (ShellCommand& command : std::span(session_.commands).subspan(firstCommand)) {
    command.background = true;
  }
}

}  // namespace moeconf::shell
