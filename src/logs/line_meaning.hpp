#pragma once

#include <bitset>

#include "logs/signatures.hpp"
#include "logs/word_finder.hpp"

namespace moeconf::logs {

/// The lists of configs/log-marks.yaml, which says what they mean.
enum class Mark {
  Harmless,
  Begin,
  BeginHeadless,
  Ready,
  EngineReady,
  Prefill,
  Decode,
  Figure,
  StartFailed,
  Death,
  Aftermath,
  Vague,
  Crash,
  ErrorWord,
};

}  // namespace moeconf::logs

template <>
inline constexpr std::array<std::string_view, 14> moeconf::kNames<moeconf::logs::Mark> = {
    "harmless", "begin",       "beginHeadless", "ready",     "engineReady", "prefill", "decode",
    "figure",   "startFailed", "death",         "aftermath", "vague",       "crash",   "errorWord"};

namespace moeconf::logs {

/// What the phrases in one line say.
struct LineMeaning {
  /// Null if it has none.
  const Signature* signature = nullptr;
  Values values;
  std::bitset<kNames<Mark>.size()> marks;
  Values figures;
  /// Where the signature or the first mark stands.
  std::size_t offset = 0;

  bool has(Mark mark) const { return marks[static_cast<std::size_t>(mark)]; }
  bool showsDeath() const { return has(Mark::StartFailed) || has(Mark::Death); }
  bool isWrapper() const { return showsDeath() || has(Mark::Aftermath); }
};

/// Holds lines against all signatures and marks.
class LineClassifier {
 public:
  /// The signatures with these ids count as harmless.
  explicit LineClassifier(const Strings& ignored);

  /// Nothing for most lines, which have no phrase at all.
  std::optional<LineMeaning> meaningOf(std::string_view line);

 private:
  struct Entry {
    Phrase phrase;
    /// Null for a mark.
    const Signature* signature = nullptr;
    Mark mark = Mark::Harmless;
  };

  static std::vector<Entry> entriesWithout(const Strings& ignored);
  static Strings anchorsOf(const std::vector<Entry>& entries);

  /// The signatures come first, in their order.
  std::vector<Entry> entries_;
  WordFinder finder_;
  std::vector<std::size_t> found_;
};

}  // namespace moeconf::logs
