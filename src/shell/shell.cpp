#include "shell/shell.hpp"

#include "shell/interpreter.hpp"

namespace moeconf {
namespace shell {
namespace {

/// The reading of a file under one set of assumptions.
struct Attempt {
  ShellReading reading;
  Findings findings;
  bool reachedLimit = false;
};

using Start = std::function<void(Interpreter& shell)>;

Attempt attempt(const SourcePtr& file, const Start& start, const ShellSetup& setup,
                Assumptions assumptions) {
  Attempt result;
  Session session(file, setup, std::move(assumptions), result.findings);

  try {
    Interpreter shell(session);
    start(shell);
    result.reading = std::move(session).result();
  } catch (const LimitReached& limit) {
    result.findings.add("limit", {limit.place}, limit.message).help(limit.help);
    result.reachedLimit = true;
  }
  return result;
}

/// A launch that uses a variable shows that the script is not meant to run without it.
Assumptions::Names neededAlthoughAssumed(const ShellReading& reading) {
  Assumptions::Names needed;
  for (const ShellCommand& command : reading.commands) {
    for (const ShellWord& word : command.words) {
      for (const Segment& segment : segmentsOf(word.partlyKnown)) {
        const bool isOfCaller = segment.hole && segment.hole->comesFromCaller();
        if (isOfCaller && holds(reading.assumed, segment.hole->name)) {
          needed.insert(segment.hole->name);
        }
      }
    }
  }
  return needed;
}

ShellReading readWithFewestUnknowns(const SourcePtr& file, const Start& start,
                                    const ShellSetup& setup, Findings& findings) {
  Assumptions assumptions;
  Attempt best = attempt(file, start, setup, assumptions);

  assumptions.neededVariables = neededAlthoughAssumed(best.reading);
  if (!assumptions.neededVariables.empty()) {
    best = attempt(file, start, setup, assumptions);
  }

  for (bool Assumptions::*const need :
       {&Assumptions::needsArguments, &Assumptions::needsAllVariables}) {
    if (!best.reading.commands.empty() || best.reachedLimit) {
      break;
    }

    assumptions.*need = true;
    Attempt next = attempt(file, start, setup, assumptions);
    if (!next.reading.commands.empty() ||
        next.reading.documents.size() > best.reading.documents.size()) {
      best = std::move(next);
    }
  }

  findings.adopt(std::move(best.findings));
  return std::move(best.reading);
}

}  // namespace
}  // namespace shell

ShellWord ShellWord::of(shell::Value value) {
  ShellWord word{.origin = std::move(value.origin),
                 .isUnknown = !value.isKnown(),
                 .isVerbatim = value.isVerbatim};
  (word.isUnknown ? word.partlyKnown : word.text) = std::move(value.text);
  return word;
}

Node ShellWord::node() const {
  return isUnknown ? shell::Value{partlyKnown, origin}.node() : Node(text, origin);
}

Strings ShellWord::possibleFlags() const {
  const std::optional<shell::Hole> hole = shell::soleHole(partlyKnown);
  if (!hole || hole->kind != shell::Hole::Kind::Flags) {
    return {};
  }

  const auto flags = split(hole->expression, " ");
  return {flags.begin(), flags.end()};
}

Strings unknownsOf(const ShellCommand& command) {
  // The names are for one message, so a few are enough.
  constexpr std::size_t kMostUnknowns = 64;

  Strings names;
  for (const ShellWord& word : command.words) {
    for (const shell::Segment& segment : shell::segmentsOf(word.partlyKnown)) {
      const std::string name = segment.hole ? segment.hole->name : "";
      if (!name.empty() && names.size() < kMostUnknowns && !holds(names, name)) {
        names.push_back(name);
      }
    }
  }
  return names;
}

ShellReading readShell(const SourcePtr& script, const ShellSetup& setup, Findings& findings) {
  const auto start = [&](shell::Interpreter& shell) { shell.runMainScript(script); };
  return shell::readWithFewestUnknowns(script, start, setup, findings);
}

ShellReading readInvocations(const SourcePtr& file, const Invocations& invocations,
                             const ShellSetup& setup, Findings& findings) {
  const auto start = [&](shell::Interpreter& shell) {
    for (const Invocation& invocation : invocations) {
      shell.invoke(invocation);
    }
  };
  return shell::readWithFewestUnknowns(file, start, setup, findings);
}

}  // namespace moeconf
