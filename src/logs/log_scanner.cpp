#include "logs/log_scanner.hpp"

#include "document/secrets.hpp"

namespace moeconf::logs {
namespace {

// These bound the memory for any log. Beyond them, senders share a stream and repeats go uncounted.
constexpr std::size_t kMostSenders = 4096;
constexpr std::size_t kMostWitnesses = 100'000;
constexpr std::size_t kMostVagueErrors = 32;

/// Where lines name no process, a reason counts only if it follows its error this closely.
constexpr Int kLinesToReason = 30;

/// A server that runs for so long after an exception has caught it.
constexpr Int kSecondsToDie = 60;

// Attempts.

bool hasFailed(const Trouble& trouble) {
  const auto isFailure = [](const Sighting& each) { return !each.signature->isMild(); };
  return trouble.wrapper || trouble.error || !trouble.vague.empty() ||
         std::ranges::any_of(trouble.known, isFailure);
}

/// Several processes announce one start, so only a line after its end begins another.
void endAttemptIfOver(Stream& stream) {
  Attempt& latest = stream.latest;
  if (latest.ready) {
    stream.failedBefore.reset();
    latest = {};
  } else if (hasFailed(latest.starting)) {
    stream.failedBefore = std::exchange(latest, {});
  }
}

/// `tail` and `head` put this between the files that they print.
std::optional<std::string_view> fileInHeading(std::string_view line) {
  constexpr std::string_view kOpen = "==> ";
  constexpr std::string_view kClose = " <==";
  constexpr std::size_t kLongestHeading = 400;

  if (!line.starts_with(kOpen) || line.size() > kLongestHeading) {
    return std::nullopt;
  }
  line.remove_prefix(kOpen.size());
  return line.ends_with(kClose) ? std::optional(line.substr(0, line.size() - kClose.size()))
                                : std::nullopt;
}

/// A traceback's frames and the like, which the logger gives the level of their error.
bool isContinuation(std::string_view message) {
  return trim(message).empty() || message.starts_with(' ') || message.starts_with("Traceback") ||
         containsAny(message, {"the above exception", "The above exception"});
}

}  // namespace

void LogScanner::scan(const std::string& file, LogLines& lines) {
  streamsBySender_.clear();

  std::optional<Int> time;
  std::string buffer;
  std::string heading;
  // A tool puts its prefix only before a line's first piece.
  std::string startOfLine;

  while (const std::optional<std::string_view> piece = lines.next()) {
    const std::string_view text = plainLine(*piece, buffer);
    if (const std::optional<Int> own = timeOf(text)) {
      time = own;
    }
    if (const auto named = fileInHeading(text)) {
      heading = *named;
      time.reset();
    }
    if (lines.isFirstPiece() && !lines.isLastPiece()) {
      startOfLine = text;
    }

    std::optional<LineMeaning> meaning = classifier_.meaningOf(text);
    if (!meaning || meaning->has(Mark::Harmless)) {
      continue;
    }

    const Line line{text, lines.lineNumber(), time, partsOf(text), std::move(*meaning)};
    if (isSourceCode(line.parts.message)) {
      continue;
    }

    const std::string_view sender =
        lines.isFirstPiece() ? line.parts.sender : partsOf(startOfLine).sender;
    follow(line, heading.empty() ? streamOf(file, sender)
                                 : streamOf(file, trim(formatted("{} {}", sender, heading))));
  }
}

Stream& LogScanner::streamOf(const std::string& file, std::string_view sender) {
  auto found = streamsBySender_.find(sender);
  if (found == streamsBySender_.end() && streamsBySender_.size() >= kMostSenders) {
    found = streamsBySender_.begin();
  }
  if (found != streamsBySender_.end()) {
    return *found->second;
  }

  Stream& stream = streams_.emplace_back(Stream{.file = file, .sender = printable(masked(sender))});
  streamsBySender_.emplace(sender, &stream);
  return stream;
}

void LogScanner::follow(const Line& line, Stream& stream) {
  const LineMeaning& meaning = line.meaning;
  Attempt& attempt = stream.latest;

  if (meaning.has(Mark::Begin) || meaning.has(Mark::BeginHeadless)) {
    endAttemptIfOver(stream);
    attempt.isHeadless = attempt.isHeadless || meaning.has(Mark::BeginHeadless);
    if (!attempt.begin) {
      attempt.begin = eventOf(line);
    }
  }

  // An error may name the role that a setting is meant for.
  if (meaning.signature == nullptr && meaning.has(Mark::Prefill) != meaning.has(Mark::Decode)) {
    stream.role = meaning.has(Mark::Prefill) ? RoleKind::Prefill : RoleKind::Decode;
  }
  attempt.figures.include(figuresIn(meaning.figures));

  // A proxy in the same log says that it is ready in the same words, but names no process.
  const bool isOfProxy =
      attempt.begin && !attempt.begin->process.empty() && line.parts.process.empty();
  const bool saysReady = (meaning.has(Mark::Ready) && !isOfProxy) ||
                         (meaning.has(Mark::EngineReady) && attempt.isHeadless);
  if (saysReady && attempt.starting.wrapper && line.parts.process.empty()) {
    // A server that names no process has its log to itself, so this is its next start.
    endAttemptIfOver(stream);
  }
  if (saysReady && !attempt.ready) {
    attempt.ready = eventOf(line);
  }

  record(line, attempt.ready ? attempt.serving : attempt.starting);
}

void LogScanner::record(const Line& line, Trouble& trouble) {
  const LineMeaning& meaning = line.meaning;
  const Signature* signature = meaning.signature;
  const Level level = line.parts.level;

  // What is logged below the level of an error has been dealt with.
  if (level == Level::Info || level == Level::Warning) {
    if (signature != nullptr && (signature->isMild() || signature->mayBeInfo)) {
      recordKnown(line, trouble);
    }
    return;
  }

  if (meaning.showsDeath()) {
    recordFirst(line, trouble.wrapper);
    trouble.hasFailedStart = trouble.hasFailedStart || meaning.has(Mark::StartFailed);
  }

  const std::string_view message = line.parts.message;
  if (signature != nullptr && signature->kind != SignatureKind::Vague) {
    dropExplainedErrors(line, trouble);
    recordKnown(line, trouble);
  } else if (signature == nullptr && meaning.isWrapper()) {
    return;
  } else if (signature != nullptr || meaning.has(Mark::Vague)) {
    recordVague(line, trouble);
  } else if (meaning.has(Mark::Crash)) {
    dropExplainedErrors(line, trouble);
    recordError(line, trouble);
  } else if (isExceptionLine(message)) {
    recordError(line, trouble);
  } else if (level == Level::Error && !isContinuation(message)) {
    if (quotesException(message)) {
      recordError(line, trouble);
    } else {
      recordFirst(line, trouble.complaint);
    }
  }
}

void LogScanner::dropExplainedErrors(const Line& reason, Trouble& trouble) {
  std::erase_if(trouble.vague, [&](const Sighting& earlier) {
    const bool hasProcesses = !reason.parts.process.empty() && !earlier.event.process.empty();
    return hasProcesses ? earlier.event.process == reason.parts.process
                        : reason.number - earlier.event.line <= kLinesToReason;
  });
}

void LogScanner::recordError(const Line& line, Trouble& trouble) {
  const auto isLongAfterFirst = [&](const std::optional<Int>& time) {
    const std::optional<Int>& first = trouble.error->event.time;
    return time && first && isEarlierTime(*first + kSecondsToDie, *time);
  };

  // After a time-out, it is the later error that only follows.
  const bool wasCaught = trouble.error && trouble.known.empty() && isLongAfterFirst(line.time) &&
                         (!trouble.wrapper || isLongAfterFirst(trouble.wrapper->event.time));
  if (wasCaught) {
    trouble.error.reset();
  }
  recordFirst(line, trouble.error);
}

void LogScanner::recordKnown(const Line& line, Trouble& trouble) {
  const auto earlier =
      std::ranges::find(trouble.known, line.meaning.signature, &Sighting::signature);
  if (earlier == trouble.known.end()) {
    trouble.known.push_back(sightingOf(line));
    return;
  }

  addWitness(line, *earlier);
  addMissingValues(line, earlier->values);
}

void LogScanner::recordVague(const Line& line, Trouble& trouble) {
  bool isNewProcess = true;
  for (Sighting& earlier : trouble.vague) {
    isNewProcess = isNewProcess && earlier.event.process != line.parts.process;
    if (repeats(line, earlier.event)) {
      addWitness(line, earlier);
    }
  }

  if (isNewProcess && trouble.vague.size() < kMostVagueErrors) {
    trouble.vague.push_back(sightingOf(line));
  }
}

void LogScanner::recordFirst(const Line& line, std::optional<Sighting>& first) {
  if (!first) {
    first = sightingOf(line);
    first->signature = nullptr;
  } else if (repeats(line, first->event)) {
    addWitness(line, *first);
  }
}

Sighting LogScanner::sightingOf(const Line& line) {
  Sighting sighting{.event = eventOf(line), .signature = line.meaning.signature};
  addMissingValues(line, sighting.values);
  addWitness(line, sighting);
  return sighting;
}

void LogScanner::addWitness(const Line& line, Sighting& sighting) {
  static const Phrase kFolded(" [repeated {times}x across cluster]");
  constexpr double kMostFolded = kMostWitnesses;

  // The process that such a line names is one of those that it counts.
  if (const std::optional<Values> folded = kFolded.find(line.text)) {
    const double times = std::clamp(numberIn(folded->at("times")).value_or(0), 0.0, kMostFolded);
    sighting.witnesses.folded += static_cast<Int>(times);
    return;
  }

  auto& processes = line.parts.isRank ? sighting.witnesses.ranks : sighting.witnesses.others;
  if (witnesses_ < kMostWitnesses && !processes.contains(line.parts.process)) {
    processes.emplace(line.parts.process);
    ++witnesses_;
  }
}

}  // namespace moeconf::logs
