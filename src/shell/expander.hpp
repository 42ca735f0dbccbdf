#pragma once

#include "shell/arithmetic.hpp"
#include "shell/assumptions.hpp"
#include "shell/fields.hpp"
#include "shell/shell.hpp"
#include "shell/syntax.hpp"
#include "shell/variables.hpp"
#include "shell/word_reader.hpp"

namespace moeconf::shell {

/// What an expansion reads and changes. The references follow the script as it is read.
struct ExpansionContext {
  /// The text whose words are being expanded.
  const SourcePtr& source;
  Variables& variables;
  const ShellVariables& given;
  const Truth& status;
  Assumptions& assumptions;
  Budget& budget;
  /// Reads commands in the source's text, and returns what they print if that is known.
  std::function<std::optional<Value>(std::string_view commands)> outputOf;
};

/// Expands words. expander.cpp has the words, parameters.cpp finds a variable's value, and
/// parameter_forms.cpp has what `${...}` does with it.
class Expander final : public Operands {
 public:
  explicit Expander(ExpansionContext context) : context_(std::move(context)) {}

  /// Adds the words that a word of a command or of an array gives.
  void expandWord(const Token& word, Values& result);
  /// The one word that it gives where nothing is split.
  Value expandText(const Token& word);
  Value expandPattern(const Token& word);
  /// The value after the `=`.
  Value expandValue(const Assignment& assignment);
  /// These two take a part of the source's text.
  Value expandRange(std::string_view range, Quoting quoting);
  Calculation calculateRange(std::string_view range);

  /// The text of `$name`.
  Value valueOf(std::string_view name);
  std::string separators() const;
  /// Sets one item of an array. The index is expanded already.
  void setItem(std::string_view name, std::string_view index, Value value);

  std::string textOfOperand(std::string_view name, Index index) override;
  void setOperand(std::string_view name, Index index, Number value) override;

  /// Is set when a word gives the script's own arguments.
  bool usedOwnArguments = false;

 private:
  /// What a name stands for.
  struct Found {
    /// One, unless it is a list or is not set.
    Values items;
    bool isList = false;
    /// From `*` in place of `@`.
    bool joins = false;
    /// Its one item is a hole for what the caller may give.
    bool isNotGiven = false;
  };

  /// The pieces of `${...}`. They are parts of the source's text.
  struct Form {
    const WordPart& part;
    bool wantsLength = false;
    bool isIndirect = false;
    std::string_view name;
    Index index;
    std::string_view operation;
  };

  // expander.cpp
  Origin placeOf(const WordPart& part) const { return Origin::in(context_.source, part.offset); }
  Value unknownAt(const WordPart& part, std::string_view name = {}) const;
  Value expandToOne(Fields::Mode mode, WordParts parts, std::size_t offset);
  void expandPart(const WordPart& part, Fields& fields);
  void expandInto(std::string_view range, bool quoted, Fields& fields);
  Value expandRangeAs(Fields::Mode mode, std::string_view range, Quoting quoting);
  Value substitute(const WordPart& part);
  void addFound(Found found, const WordPart& part, Fields& fields);

  // parameters.cpp
  static Found single(Value value);
  Found find(std::string_view name, Index index = {});
  Found findSpecial(std::string_view name);
  Found findArgument(Int number);
  Found findItem(std::string_view name, std::string_view index);
  Values copyOfItems(std::string_view name);
  std::optional<std::size_t> positionOf(std::string_view name, std::string_view index);
  Value countOfItems(std::string_view name);
  Values keysOf(std::string_view name);

  // parameter_forms.cpp
  static std::optional<Form> formOf(const WordPart& part);
  void expandParameter(const WordPart& part, Fields& fields);
  std::optional<Found> findNamedBy(const Form& form);
  Value lengthOf(const Form& form);
  Truth isLacking(const Form& form, const Found& found, bool hasDefault);
  bool expandOwnInheritance(const Form& form, const Found& found, char sign, std::string_view word,
                            Fields& fields);
  void expandChoice(const Form& form, Found found, Fields& fields);
  std::optional<Found> sliceOf(const Form& form, Found found);
  std::optional<std::string> editedText(const Form& form, const std::string& text);
  std::optional<std::string> replacedText(std::string_view operation, const std::string& text);

  ExpansionContext context_;
  /// The assignment whose value is being expanded, or null.
  const Assignment* assignment_ = nullptr;
};

}  // namespace moeconf::shell
