// A pasted space or quote changes where words end, so the tokenizer cannot find it. This scanner
// follows the script as it was meant, and leaves all other mistakes to the tokenizer.
#include "shell/pasted_script.hpp"

#include "document/character_set.hpp"
#include "document/pasted_finder.hpp"
#include "document/unicode.hpp"
#include "shell/cursor.hpp"

namespace moeconf::shell {
namespace {

/// The text of these is for people.
bool printsText(std::string_view word) {
  return oneOf(word, {"echo", "printf", "logger", ":"});
}

bool setsVariables(std::string_view word) {
  return oneOf(word, {"export", "local", "declare", "readonly", "unset", "source", "."});
}

bool comesBeforeCommand(std::string_view word) {
  const std::size_t equals = word.find('=');
  const bool assigns = equals != std::string_view::npos && isVariableName(word.substr(0, equals));
  return assigns || oneOf(word, {"if", "then", "elif", "else", "do", "while", "{", "!"});
}

bool looksLikeFlag(std::string_view word) {
  const std::size_t name = word.find_first_not_of('-');
  return name > 0 && name != std::string_view::npos && isLetter(word[name]);
}

bool holdsFlags(std::string_view text) {
  if (isAscii(text) || isOtherScript(text)) {
    return false;
  }
  const std::string typed = asTyped(text);
  return looksLikeFlag(trim(typed)) || contains(typed, " --");
}

class ScriptPasteScanner {
 public:
  ScriptPasteScanner(const SourcePtr& script, const CommandFilter& wanted, Findings& findings)
      : text_(script->text()), cursor_(script, text_, findings), finder_(text_), wanted_(wanted) {}

  Pastes run() && {
    while (!cursor_.atEnd()) {
      passCommand();
    }
    return std::move(found_);
  }

 private:
  struct ScannedWord {
    std::string typed;
    std::size_t end = 0;
  };

  std::optional<PastedCharacter> pastedHere() const { return pastedCharacterAt(cursor_.rest()); }

  bool isMeantHere(std::string_view ascii) const {
    const auto pasted = pastedHere();
    return pasted ? pasted->meant == ascii : cursor_.rest().starts_with(ascii);
  }

  /// Passes a character of the shell's own syntax.
  void passMark() {
    if (pastedHere()) {
      cursor_.skip(finder_.add(cursor_.offset()).character.size);
    } else {
      cursor_.skip(1);
    }
  }

  bool atEndOfCommand() const {
    const char previous = cursor_.offset() > 0 ? text_[cursor_.offset() - 1] : '\n';
    const bool isRedirection = cursor_.peek() == '&' && (previous == '>' || cursor_.peek(1) == '>');
    return cursor_.atEnd() ||
           (holds(std::string_view("\n;&|()"), cursor_.peek()) && !isRedirection);
  }

  void passCommand() {
    words_.clear();
    while (!atEndOfCommand()) {
      const auto pasted = pastedHere();
      if (isSpace(cursor_.peek()) || (pasted && pasted->isHidden())) {
        passMark();
      } else if (isMeantHere("#")) {
        passMark();
        cursor_.skip(cursor_.lineFrom(cursor_.offset()).size());
      } else if (!passContinuation()) {
        passWord();
      }
    }
    keepHarmfulPastes();

    const bool endsLine = cursor_.peek() == '\n';
    if (cursor_.rest().starts_with("((")) {
      cursor_.takeBracketed("(", ')');
    } else {
      cursor_.skip(1);
    }
    if (endsLine) {
      passHereDocuments();
    }
  }

  /// Passes a backslash that was meant to end its line, with the hidden characters after it.
  bool passContinuation() {
    if (!isMeantHere("\\")) {
      return false;
    }

    const std::size_t backslash = pastedHere() ? pastedHere()->size : 1;
    std::size_t lineEnd = cursor_.offset() + backslash;
    while (lineEnd < text_.size() && text_[lineEnd] != '\n') {
      const auto pasted = finder_.characterAt(lineEnd);
      if (pasted ? !pasted->isHidden() : !isSpace(text_[lineEnd])) {
        return false;
      }
      lineEnd += pasted ? pasted->size : 1;
    }

    passMark();
    for (; cursor_.offset() < lineEnd; cursor_.skip(1)) {
      if (pastedHere()) {
        finder_.add(cursor_.offset()).character.meant = "";
      }
    }
    cursor_.skip(1);
    return true;
  }

  void passWord() {
    const std::size_t start = cursor_.offset();
    pieceStart_ = start;
    while (!atEndOfWord(start)) {
      passPiece(start);
    }
    addUnquotedPiece(start);

    const std::string_view word = text_.substr(start, cursor_.offset() - start);
    noteHereDocument(word);
    words_.push_back({asTyped(word), cursor_.offset()});
  }

  bool atEndOfWord(std::size_t start) const {
    if (atEndOfCommand() || isSpace(cursor_.peek())) {
      return true;
    }

    const auto pasted = pastedHere();
    if (!pasted || cursor_.offset() == start) {
      return false;
    }
    if (pasted->meant == "\\") {
      return cursor_.peek(pasted->size) == '\n';
    }

    // A full-width space between Chinese words is a part of the text.
    const std::string_view after = cursor_.rest().substr(pasted->size);
    const bool proseFollows = !after.empty() && !isAscii(after[0]) && !pastedCharacterAt(after);
    const bool followsProse = !isAscii(text_[cursor_.offset() - 1]);
    return pasted->kind == PastedCharacter::Kind::Space && !(followsProse && proseFollows);
  }

  /// Passes a character, or a part of the word that is quoted or runs a command.
  void passPiece(std::size_t wordStart) {
    static constexpr CharacterSet kMayStartPart("\\'\"`$");

    const auto pasted = pastedHere();
    const bool mayOpenQuote = pasted && pasted->isQuote() && atStartOfValue(wordStart);
    const bool isPlainDollar =
        cursor_.peek() == '$' && !holds(std::string_view("('{"), cursor_.peek(1));
    if (!mayOpenQuote && (!kMayStartPart.has(cursor_.peek()) || isPlainDollar)) {
      cursor_.skip(1);
      return;
    }

    addUnquotedPiece(wordStart);
    pieceStart_ = cursor_.offset();
    if (!mayOpenQuote) {
      passProtectedPart();
    } else if (const auto end =
                   finder_.passCurlyQuoted(cursor_.offset(), Paste::Harm::SplitsJson)) {
      cursor_.moveTo(*end);
    } else {
      cursor_.skip(pasted->size);
      return;
    }
    pieceStart_ = cursor_.offset();
  }

  bool atStartOfValue(std::size_t wordStart) const {
    const std::string_view before = text_.substr(wordStart, cursor_.offset() - wordStart);
    return before.empty() || before.ends_with('=') || before.ends_with("＝");
  }

  void passProtectedPart() {
    const std::size_t start = cursor_.offset();
    const std::string_view rest = cursor_.rest();

    if (rest.starts_with('\\')) {
      if (!passContinuation()) {
        cursor_.skip(1 +
                     (finder_.characterAt(start + 1) ? finder_.characterAt(start + 1)->size : 1));
      }
    } else if (rest.starts_with("$(")) {
      cursor_.takeBracketed("$(", ')');
    } else if (rest.starts_with("${")) {
      cursor_.takeBracketed("${", '}');
    } else if (rest.starts_with("$'")) {
      // Its escapes can spell any character, so what it holds is meant.
      cursor_.moveTo(endOfEscapedText(start + 1));
    } else if (rest.starts_with('`')) {
      cursor_.moveTo(endOfEscapedText(start));
    } else {
      passQuoted();
    }
  }

  std::size_t endOfEscapedText(std::size_t opening) const {
    std::size_t offset = opening + 1;
    while (offset < text_.size() && text_[offset] != text_[opening]) {
      offset += text_[offset] == '\\' ? 2U : 1U;
    }
    return std::min(offset + 1, text_.size());
  }

  void passQuoted() {
    const std::size_t opening = cursor_.offset();
    const char quote = cursor_.peek();
    const std::size_t end = finder_.passQuoted(
        opening, quote == '"' ? Backslash::Escapes : Backslash::IsText, Paste::Harm::Certain);
    cursor_.moveTo(end);

    if (end == opening + 1 || text_[end - 1] != quote) {
      return;
    }

    const std::string_view content = text_.substr(opening + 1, end - opening - 2);
    if (quote == '"' && holdsFlags(content)) {
      addInFlags(content);
    } else {
      finder_.addInQuotes(content);
    }
  }

  /// A script may keep flags in a string, which is split into words where it is used.
  void addInFlags(std::string_view flags) {
    for (const std::string_view word : split(flags, " \t\n")) {
      if (looksLikeFlag(asTyped(word))) {
        finder_.addInName(word.substr(0, nameLength(word)));
      } else {
        finder_.addInQuotes(word);
      }
    }
  }

  /// Adds those in the unquoted text before the cursor. A word may start with a name: a flag, or a
  /// variable with its `=`.
  void addUnquotedPiece(std::size_t wordStart) {
    std::string_view piece = text_.substr(pieceStart_, cursor_.offset() - pieceStart_);
    if (isAscii(piece)) {
      return;
    }

    if (pieceStart_ == wordStart) {
      const std::string_view name = piece.substr(0, nameLength(piece));
      finder_.addInName(name);
      piece.remove_prefix(name.size());
    }
    finder_.addInValue(piece);
  }

  /// The length of the flag, of the variable with its `=`, or of the command's name.
  std::size_t nameLength(std::string_view word) const {
    const auto length = lengthThroughEquals(word);
    const std::string typed = asTyped(word.substr(0, length.value_or(word.size())));
    const bool isName = length ? madeOf(typed, "_=") : words_.empty() && madeOf(typed, "_");
    return isName || looksLikeFlag(typed) ? length.value_or(word.size()) : 0;
  }

  /// The delimiter follows `<<` or `<<-`, in the same word or in the next.
  void noteHereDocument(std::string_view word) {
    if (!words_.empty() && (words_.back().typed.ends_with("<<") || words_.back().typed == "<<-")) {
      if (!words_.back().typed.ends_with("<<<")) {
        addHereDocument(word);
      }
      return;
    }

    const std::size_t mark = word.find("<<");
    const bool isQuoted = mark != std::string_view::npos && word.find_first_of("'\"$") < mark;
    if (mark != std::string_view::npos && !isQuoted) {
      addHereDocument(word.substr(mark));
    }
  }

  void addHereDocument(std::string_view word) {
    static constexpr CharacterSet kQuotes("'\"");

    if (word.starts_with("<<<")) {
      return;
    }
    word.remove_prefix(std::min(word.find_first_not_of("<-'\"\\"), word.size()));
    if (!word.empty()) {
      hereDocumentEnds_.push_back(kQuotes.textBefore(word));
    }
  }

  void passHereDocuments() {
    for (const std::string_view lastLine : std::exchange(hereDocumentEnds_, {})) {
      cursor_.takeLinesBefore(lastLine);
    }
  }

  /// True for a launch, and for a command that sets variables.
  bool readsEveryWord(const ScannedWord& name) const {
    ShellWords command;
    for (const ScannedWord& word : words_) {
      command.push_back({.text = word.typed});
    }
    return setsVariables(name.typed) || wanted_(command);
  }

  /// Any other command may be given text for people, or a pattern. If it has flags, they must be
  /// right all the same.
  void spareArguments(Pastes& pastes) const {
    const auto name = std::ranges::find_if_not(words_, comesBeforeCommand, &ScannedWord::typed);
    if (name == words_.end() || readsEveryWord(*name)) {
      return;
    }

    const bool hasFlags =
        !printsText(name->typed) && std::ranges::any_of(words_, looksLikeFlag, &ScannedWord::typed);
    std::erase_if(pastes, [&](const Paste& paste) {
      return paste.offset > name->end && (!hasFlags || paste.harm == Paste::Harm::Possible);
    });
    for (Paste& paste : pastes) {
      if (paste.offset > name->end && paste.character.isQuote()) {
        paste.harm = Paste::Harm::Possible;
      }
    }
  }

  void keepHarmfulPastes() {
    Pastes pastes = std::exchange(finder_, PasteFinder(text_)).take();
    if (pastes.empty()) {
      return;
    }

    spareArguments(pastes);
    for (Paste& paste : pastes) {
      // On a line without a command, bash only complains, unless the script stops at errors.
      if (words_.empty() && !stopsAtErrors_ && paste.character.isHidden()) {
        paste.harm = Paste::Harm::Possible;
      }
      found_.push_back(paste);
    }
  }

  std::string_view text_;
  Cursor cursor_;
  /// Holds what the current command has.
  PasteFinder finder_;
  const CommandFilter& wanted_;
  bool stopsAtErrors_ = containsAny(text_, {"set -e", "bash -e", "errexit"});

  std::vector<ScannedWord> words_;
  /// Where the unquoted text before the cursor starts.
  std::size_t pieceStart_ = 0;
  std::vector<std::string_view> hereDocumentEnds_;
  Pastes found_;
};

}  // namespace

SourcePtr scriptAsMeant(const SourcePtr& script, const CommandFilter& wanted, Findings& findings) {
  if (isAscii(script->text())) {
    return script;
  }
  return asMeant(script, ScriptPasteScanner(script, wanted, findings).run(), findings);
}

}  // namespace moeconf::shell
