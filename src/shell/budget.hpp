#pragma once

#include <exception>

#include "shell/value.hpp"

namespace moeconf::shell {

/// Ends the reading of a script. It never leaves this folder.
struct LimitReached : std::exception {
  LimitReached(Origin at, std::string what, std::string advice)
      : place(std::move(at)), message(std::move(what)), help(std::move(advice)) {}

  Origin place;
  std::string message;
  std::string help;
};

/// Limits the work that a script may cause, because a loop need not end and each line can double a
/// value. Every method may throw `LimitReached`.
class Budget {
 public:
  /// Holds one level of nesting: a compound command, a call, a nested script or an expansion.
  class Level {
   public:
    explicit Level(Budget& budget);
    ~Level() { --budget_.depth_; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    Budget& budget_;
  };

  Budget(Origin start, std::size_t mostSteps) : place_(std::move(start)), mostSteps_(mostSteps) {}

  /// Says where a limit is reported from now on.
  void moveTo(const SourcePtr& source, std::size_t offset);
  const Origin& place() const { return place_; }

  void spendSteps(std::size_t steps = 1);
  void spendBytes(std::size_t bytes);
  void spendOn(const Value& value);

 private:
  Origin place_;
  std::size_t mostSteps_;
  std::size_t steps_ = 0;
  std::size_t bytes_ = 0;
  int depth_ = 0;
};

}  // namespace moeconf::shell
