#pragma once

#include <span>

#include "catalog/option_table.hpp"
#include "runtimes/vllm/expression.hpp"

// The files of configs/runtimes/vllm/relations/, which docs/option-tables.md describes.
namespace moeconf::vllm {

/// One row. A part is parsed when it is asked for, and points into the built-in text.
class Relation {
 public:
  Relation(std::string_view head, std::string_view body);

  std::string_view subject() const { return subject_; }
  Releases releases() const { return Releases(wordAt(0, head_)); }
  std::string_view severity() const { return wordAt(1, head_); }
  std::string_view rule() const { return wordAt(2, head_); }

  /// What follows a keyword such as `when`, with the lines that continue it. May be empty.
  std::string_view line(std::string_view keyword) const;
  /// Its `when` line, which is parsed when it is first needed.
  const Expression& condition() const;

 private:
  std::string_view subject_;
  /// Without the subject.
  std::string_view head_;
  std::string_view body_;
};

/// The rows for a role, and those for each of its processes.
std::span<const Relation> roleRelations();
std::span<const Relation> processRelations();

/// Null if there is no such term.
const Expression* findTerm(std::string_view name);
std::vector<std::string_view> termNames();

}  // namespace moeconf::vllm
