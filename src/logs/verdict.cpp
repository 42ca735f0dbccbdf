#include "logs/verdict.hpp"

#include "logs/line_form.hpp"

namespace moeconf::logs {
namespace {

using Weight = Lead::Weight;
using Leads = std::vector<Lead>;

bool isOfKind(const Lead& lead, SignatureKind kind) {
  return lead.signature() != nullptr && lead.signature()->kind == kind;
}

/// Without clues and advice.
Leads leadsIn(const Trouble& trouble, const Stream& stream, const Attempt& attempt) {
  Leads leads;
  const auto add = [&](const Sighting& sighting, Weight weight) {
    leads.push_back({&stream, &attempt, &sighting, weight});
  };

  for (const Sighting& each : trouble.known) {
    if (each.signature->kind == SignatureKind::Cause) {
      add(each, Weight::Cause);
    } else if (each.signature->kind == SignatureKind::Symptom) {
      add(each, Weight::Error);
    }
  }
  for (const Sighting& each : trouble.vague) {
    add(each, Weight::Error);
  }

  for (const auto& [first, weight] :
       {std::pair(&trouble.error, Weight::Error), std::pair(&trouble.complaint, Weight::Complaint),
        std::pair(&trouble.wrapper, Weight::Wrapper)}) {
    if (*first) {
      add(**first, weight);
    }
  }
  return leads;
}

/// Where two logs do not tell the order, a symptom is taken to follow from any other error.
bool happenedBefore(const Lead& one, const Lead& other) {
  if (one.stream == other.stream) {
    return one.event().line < other.event().line;
  }

  const std::optional<Int>& time = one.event().time;
  const std::optional<Int>& otherTime = other.event().time;
  if (time && otherTime && *time != *otherTime) {
    return isEarlierTime(*time, *otherTime);
  }

  const bool isSymptom = isOfKind(one, SignatureKind::Symptom);
  if (isSymptom != isOfKind(other, SignatureKind::Symptom)) {
    return !isSymptom;
  }
  return one.stream->file == other.stream->file && one.event().line < other.event().line;
}

/// The weightiest, and among those the first. The order is not total, so nothing is sorted by it.
std::optional<Lead> bestOf(const Leads& leads) {
  std::optional<Lead> best;
  for (const Lead& lead : leads) {
    if (!best || lead.weight < best->weight ||
        (lead.weight == best->weight && happenedBefore(lead, *best))) {
      best = lead;
    }
  }
  return best;
}

bool tellsWhy(const Leads& leads) {
  return std::ranges::any_of(leads, [](const Lead& lead) { return lead.weight <= Weight::Error; });
}

bool areAlike(const Lead& one, const Lead& other) {
  return one.signature() == other.signature() &&
         (one.signature() != nullptr || one.event().message == other.event().message);
}

void addIfNew(Leads& leads, const Lead& lead) {
  if (std::ranges::none_of(leads, [&](const Lead& each) { return areAlike(each, lead); })) {
    leads.push_back(lead);
  }
}

/// Of several servers in one log, one may get ready although another has died.
bool hasStarted(const Attempt& attempt) {
  return attempt.ready && !attempt.starting.wrapper && !attempt.serving.hasFailedStart;
}

class Judge {
 public:
  explicit Judge(const std::deque<Stream>& streams) : streams_(streams) {
    for (const Stream& stream : streams) {
      const Attempt& attempt = stream.latest;
      hasDeath_ = hasDeath_ || attempt.starting.wrapper || attempt.serving.hasFailedStart;
      if (attempt.begin) {
        noteBeginAt(attempt.begin->time);
      }
      if (hasStarted(attempt)) {
        verdict_.started.push_back(&stream);
        noteReadyAt(attempt.ready->time);
      }
    }
  }

  Verdict run() && {
    for (const Stream& stream : streams_) {
      if (hasStarted(stream.latest)) {
        weighStarted(stream);
      } else {
        weighUnready(stream);
      }
    }

    // A container that crashes is started again, so its log often ends in the next start.
    std::ranges::copy(beforeRestart_, std::back_inserter(tellsWhy(fatal_) ? replaced_ : fatal_));

    verdict_.failure = bestOf(fatal_);
    if (verdict_.failure) {
      describeFailure(*verdict_.failure);
    }
    addWarnings();

    verdict_.earlierFailure = bestOf(replaced_);
    if (verdict_.earlierFailure && verdict_.failure &&
        areAlike(*verdict_.earlierFailure, *verdict_.failure)) {
      verdict_.earlierFailure.reset();
    }
    return std::move(verdict_);
  }

 private:
  void noteReadyAt(const std::optional<Int>& time) {
    if (time && (!lastReady_ || isEarlierTime(*lastReady_, *time))) {
      lastReady_ = time;
    }
  }

  void noteBeginAt(const std::optional<Int>& time) {
    if (time && (!firstBegin_ || isEarlierTime(*time, *firstBegin_))) {
      firstBegin_ = time;
    }
  }

  /// A folder of CANN's logs keeps those of earlier launches.
  bool isStale(const Lead& lead) const {
    constexpr Int kSecondsBeforeBegin = 600;

    const std::optional<Int>& time = lead.event().time;
    return !lead.attempt->begin && time && firstBegin_ &&
           isEarlierTime(*time + kSecondsBeforeBegin, *firstBegin_);
  }

  static Leads leadsOfEarlierStart(const Stream& stream) {
    const std::optional<Attempt>& earlier = stream.failedBefore;
    return earlier ? leadsIn(earlier->starting, stream, *earlier) : Leads();
  }

  /// Some causes show only under load.
  void weighStarted(const Stream& stream) {
    const Attempt& attempt = stream.latest;
    for (const Lead& lead : leadsIn(attempt.starting, stream, attempt)) {
      if (lead.weight == Weight::Cause) {
        survived_.push_back(lead);
      }
    }

    for (const Lead& lead : leadsIn(attempt.serving, stream, attempt)) {
      if (lead.weight == Weight::Cause) {
        fatal_.push_back(lead);
      } else if (lead.weight != Weight::Complaint) {
        survived_.push_back(lead);
      }
    }
    std::ranges::copy(leadsOfEarlierStart(stream), std::back_inserter(replaced_));
  }

  /// For a log in which no server would say that it is ready, such as a follower's or CANN's own.
  void weighSideLog(const Stream& stream, const Leads& leads) {
    for (const Lead& lead : leads) {
      const std::optional<Int>& time = lead.event().time;
      const bool isAfterStart = time && lastReady_ && isEarlierTime(*lastReady_, *time);
      const bool endedStart = stream.latest.starting.wrapper && !isAfterStart;

      if (lead.weight == Weight::Cause || (lead.weight == Weight::Error && endedStart)) {
        fatal_.push_back(lead);
      } else if (lead.weight == Weight::Error) {
        survived_.push_back(lead);
      }
    }
  }

  void weighUnready(const Stream& stream) {
    const Attempt& attempt = stream.latest;
    Leads leads = leadsIn(attempt.starting, stream, attempt);
    if (attempt.serving.hasFailedStart) {
      std::ranges::copy(leadsIn(attempt.serving, stream, attempt), std::back_inserter(leads));
    }

    const Leads earlier = leadsOfEarlierStart(stream);
    for (const Lead& lead : leads) {
      if (isStale(lead) && lead.weight == Weight::Cause) {
        replaced_.push_back(lead);
      }
    }
    std::erase_if(leads, [&](const Lead& lead) { return isStale(lead); });

    if (!verdict_.started.empty() && (!attempt.begin || attempt.isHeadless) && !attempt.ready) {
      weighSideLog(stream, leads);
      std::ranges::copy(earlier, std::back_inserter(replaced_));
      return;
    }

    // While a server still loads, a line's level alone proves nothing.
    if (attempt.begin && !hasDeath_) {
      std::erase_if(leads, [](const Lead& lead) { return lead.weight == Weight::Complaint; });
    }
    if (leads.empty() && attempt.begin) {
      verdict_.unfinished.push_back(&stream);
    }

    std::ranges::copy(leads, std::back_inserter(fatal_));
    std::ranges::copy(earlier, std::back_inserter(tellsWhy(leads) ? replaced_ : beforeRestart_));
  }

  void describeFailure(const Lead& failure) {
    verdict_.values = failure.sighting->values;

    const Stream* lastStream = nullptr;
    for (const Lead& lead : fatal_) {
      if (!areAlike(lead, failure)) {
        continue;
      }
      verdict_.values.insert(lead.sighting->values.begin(), lead.sighting->values.end());

      // A stream's first sighting has the witnesses of its later ones.
      if (std::exchange(lastStream, lead.stream) != lead.stream) {
        verdict_.spread.ranks +=
            std::ssize(lead.sighting->witnesses.ranks) + lead.sighting->witnesses.folded;
        verdict_.spread.otherProcesses += std::ssize(lead.sighting->witnesses.others);
        ++verdict_.spread.logs;
      }
    }

    Leads earlierErrors;
    for (const Lead& lead : fatal_) {
      if (lead.weight == Weight::Cause && !areAlike(lead, failure)) {
        addIfNew(verdict_.besides, lead);
      } else if (cameBeforeElsewhere(lead, failure)) {
        earlierErrors.push_back(lead);
      }
    }
    if (const std::optional<Lead> first = bestOf(earlierErrors)) {
      verdict_.besides.push_back(*first);
    }
  }

  /// In the failure's own process, an earlier error is a part of the same traceback.
  static bool cameBeforeElsewhere(const Lead& lead, const Lead& failure) {
    const bool isElsewhere =
        lead.stream != failure.stream || lead.event().process != failure.event().process;
    return failure.weight == Weight::Cause && lead.weight == Weight::Error &&
           lead.signature() == nullptr && isElsewhere && happenedBefore(lead, failure);
  }

  void addWarnings() {
    if (const std::optional<Lead> first = bestOf(survived_); first && !verdict_.failure) {
      verdict_.warnings.push_back(*first);
    }

    for (const Stream& stream : streams_) {
      const bool mayNeedClue = verdict_.started.empty() || holds(verdict_.unfinished, &stream);
      for (const Sighting& each : stream.latest.starting.known) {
        const Lead lead{&stream, &stream.latest, &each};
        if (isOfKind(lead, SignatureKind::Advice) ||
            (isOfKind(lead, SignatureKind::Clue) && mayNeedClue)) {
          addIfNew(verdict_.warnings, lead);
        }
      }
    }
  }

  const std::deque<Stream>& streams_;
  Verdict verdict_;
  bool hasDeath_ = false;
  std::optional<Int> firstBegin_;
  std::optional<Int> lastReady_;

  Leads fatal_;
  Leads survived_;
  /// Of starts that a later one has replaced.
  Leads replaced_;
  /// Of such starts, where the later one has not got far enough to tell.
  Leads beforeRestart_;
};

}  // namespace

Verdict judge(const std::deque<Stream>& streams) {
  return Judge(streams).run();
}

}  // namespace moeconf::logs
