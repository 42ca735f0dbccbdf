#pragma once

#include <deque>

#include "logs/evidence.hpp"
#include "logs/log_lines.hpp"

namespace moeconf::logs {

/// Collects the evidence in any number of logs.
class LogScanner {
 public:
  /// As for `LineClassifier`.
  explicit LogScanner(const Strings& ignored) : classifier_(ignored) {}

  void scan(const std::string& file, LogLines& lines);

  /// In the order of their first lines of interest.
  const std::deque<Stream>& streams() const { return streams_; }

 private:
  Stream& streamOf(const std::string& file, std::string_view sender);
  void follow(const Line& line, Stream& stream);
  void record(const Line& line, Trouble& trouble);
  static void dropExplainedErrors(const Line& reason, Trouble& trouble);
  void recordKnown(const Line& line, Trouble& trouble);
  void recordVague(const Line& line, Trouble& trouble);
  void recordError(const Line& line, Trouble& trouble);
  void recordFirst(const Line& line, std::optional<Sighting>& first);

  Sighting sightingOf(const Line& line);
  void addWitness(const Line& line, Sighting& sighting);

  LineClassifier classifier_;
  std::deque<Stream> streams_;

  /// Of the current file.
  std::map<std::string, Stream*, std::less<>> streamsBySender_;

  std::size_t witnesses_ = 0;
};

}  // namespace moeconf::logs
