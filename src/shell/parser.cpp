#include "shell/syntax.hpp"

namespace moeconf::shell {
namespace {

class Parser {
 public:
  Parser(const SourcePtr& source, Tokens tokens, const WordStorage& storage, Budget& budget,
         Findings& findings)
      : source_(source), rest_(tokens), storage_(storage), budget_(budget), findings_(findings) {}

  Command parseScript() {
    Command script = parseList();
    while (!rest_.empty()) {
      next();
      std::ranges::move(parseList().parts, std::back_inserter(script.parts));
    }
    return script;
  }

 private:
  using Kind = Command::Kind;

  // Tokens.

  bool at(Token::Kind kind) const { return !rest_.empty() && rest_.front().kind == kind; }
  bool atWord(std::string_view text) const {
    return at(Token::Kind::Word) && rest_.front().text == text;
  }

  const Token& next() {
    const Token& token = rest_.front();
    rest_ = rest_.subspan(1);
    lastOffset_ = token.offset;
    return token;
  }

  bool take(Token::Kind kind) {
    const bool isThere = at(kind);
    if (isThere) {
      next();
    }
    return isThere;
  }

  bool takeWord(std::string_view text) { return atWord(text) && take(Token::Kind::Word); }

  void skipLineEnds() {
    while (take(Token::Kind::EndOfCommand)) {
    }
  }

  template <class Predicate>
  Tokens takeThrough(Predicate isLast) {
    const Tokens taken(rest_.begin(), std::ranges::find_if(rest_, isLast));
    rest_ = rest_.subspan(taken.size());
    if (!rest_.empty()) {
      next();
    }
    return taken;
  }

  bool atEndOfList() const {
    if (rest_.empty() || at(Token::Kind::CloseBracket) || at(Token::Kind::EndOfCase)) {
      return true;
    }
    return at(Token::Kind::Word) &&
           oneOf(rest_.front().text, {"then", "elif", "else", "fi", "do", "done", "esac", "}"});
  }

  /// An excerpt of a script may end early on purpose, so this is only a warning.
  void expectEnd(std::string_view word, const Command& opened) {
    if (takeWord(word) || !rest_.empty() || findings_.has("shell-syntax")) {
      return;
    }
    findings_
        .add("shell-syntax", {Origin::in(source_, opened.offset)},
             formatted("the script ends before the {} that closes this", inQuotes(word)))
        .warningIf(true);
  }

  Command start(Kind kind) const {
    return {.kind = kind, .offset = rest_.empty() ? lastOffset_ : rest_.front().offset};
  }

  // Lists.

  Command parseList() {
    Command list = start(Kind::List);
    for (skipLineEnds(); !atEndOfList(); skipLineEnds()) {
      const std::size_t before = rest_.size();
      Command command = parseChain();
      if (rest_.size() == before) {
        next();
        continue;
      }

      command.isInBackground = take(Token::Kind::Background);
      list.parts.push_back(std::move(command));
    }
    return list;
  }

  static Command around(Command first, Kind kind) {
    Command outer{.kind = kind, .offset = first.offset};
    outer.parts.push_back(std::move(first));
    return outer;
  }

  Command parseChain() {
    Command first = parsePipeline();
    if (!at(Token::Kind::And) && !at(Token::Kind::Or)) {
      return first;
    }

    Command chain = around(std::move(first), Kind::Chain);
    while (at(Token::Kind::And) || at(Token::Kind::Or)) {
      const Token::Kind joint = next().kind;
      skipLineEnds();
      chain.parts.emplace_back(parsePipeline()).joint = joint;
    }
    return chain;
  }

  Command parsePipeline() {
    bool isNegated = false;
    while (atWord("!") || atWord("time")) {
      isNegated = isNegated != (next().text == "!");
    }

    Command command = parseCommand();
    if (at(Token::Kind::Pipe)) {
      command = around(std::move(command), Kind::Pipeline);
    }
    while (take(Token::Kind::Pipe)) {
      skipLineEnds();
      command.parts.push_back(parseCommand());
    }

    command.isNegated = isNegated;
    return command;
  }

  // Commands.

  Command parseCommand() {
    budget_.moveTo(source_, lastOffset_);
    const Budget::Level level(budget_);

    std::optional<Command> compound = parseCompound();
    if (!compound) {
      return parseSimple();
    }

    compound->end = lastOffset_;
    while (!rest_.empty() && rest_.front().isRedirection()) {
      parseRedirection(*compound);
    }
    return std::move(*compound);
  }

  std::optional<Command> parseCompound() {
    if (at(Token::Kind::Arithmetic)) {
      Command command = start(Kind::Arithmetic);
      command.tokens = {&next(), 1};
      return command;
    }
    if (take(Token::Kind::OpenBracket)) {
      Command command = around(parseList(), Kind::Subshell);
      take(Token::Kind::CloseBracket);
      return command;
    }
    if (!at(Token::Kind::Word)) {
      return std::nullopt;
    }

    const std::string_view word = rest_.front().text;
    if (word == "{") {
      return parseGroup();
    }
    if (word == "if") {
      return parseIf();
    }
    if (word == "while" || word == "until") {
      return parseWhile(word == "while" ? Kind::While : Kind::Until);
    }
    if (word == "for" || word == "select") {
      return parseFor();
    }
    if (word == "case") {
      return parseCase();
    }
    if (word == "[[") {
      return parseTest();
    }
    if (word == "coproc") {
      return parseCoprocess();
    }
    return atFunction() ? std::optional(parseFunction()) : std::nullopt;
  }

  void parseRedirection(Command& command) {
    const Token& sign = next();
    if (!at(Token::Kind::Word)) {
      return;
    }

    const auto lines = storage_.hereDocuments.find(sign.offset);
    const std::string_view none = std::string_view(source_->text()).substr(0, 0);
    command.redirections.push_back(
        {&sign, &next(), lines == storage_.hereDocuments.end() ? none : lines->second});
  }

  Command parseSimple() {
    Command command = start(Kind::Simple);
    while (at(Token::Kind::Word) || (!rest_.empty() && rest_.front().isRedirection())) {
      if (rest_.front().isRedirection()) {
        parseRedirection(command);
        continue;
      }

      Word& word = command.words.emplace_back(Word{&next()});
      if (at(Token::Kind::OpenBracket) && word.token->text.ends_with('=') &&
          asAssignment(*word.token)) {
        next();
        word.items =
            takeThrough([](const Token& each) { return each.kind == Token::Kind::CloseBracket; });
      }
    }
    return command;
  }

  Command parseGroup() {
    const Command opened = start(Kind::List);
    next();

    Command group = parseList();
    group.offset = opened.offset;
    expectEnd("}", opened);
    return group;
  }

  Command parseCoprocess() {
    Command command = start(Kind::List);
    next();
    command.parts.emplace_back(parseCommand()).isInBackground = true;
    return command;
  }

  Command parseIf() {
    Command command = start(Kind::If);
    next();

    do {
      command.parts.push_back(parseList());
      takeWord("then");
      command.parts.push_back(parseList());
    } while (takeWord("elif"));

    if (takeWord("else")) {
      command.parts.push_back(parseList());
    }
    expectEnd("fi", command);
    return command;
  }

  void parseLoopBody(Command& loop) {
    skipLineEnds();
    if (atWord("{")) {
      loop.parts.push_back(parseGroup());
      return;
    }

    // Bash refuses a loop without `do`, so its parts are read only once.
    if (!takeWord("do")) {
      loop.kind = Kind::List;
    }
    loop.parts.push_back(parseList());
    expectEnd("done", loop);
  }

  Command parseWhile(Kind kind) {
    Command loop = start(kind);
    next();
    loop.parts.push_back(parseList());
    parseLoopBody(loop);
    return loop;
  }

  Command parseFor() {
    Command loop = start(Kind::For);
    loop.tokens = {&next(), 1};

    if (at(Token::Kind::Arithmetic)) {
      loop.kind = Kind::CountingFor;
      loop.tokens = {&next(), 1};
    } else if (at(Token::Kind::Word)) {
      loop.words.push_back({&next()});
      skipLineEnds();
    }

    if (atWord("in")) {
      while (at(Token::Kind::Word)) {
        loop.words.push_back({&next()});
      }
    }
    parseLoopBody(loop);
    return loop;
  }

  Command parseCase() {
    Command command = start(Kind::Case);
    next();
    if (at(Token::Kind::Word)) {
      command.words.push_back({&next()});
    }
    skipLineEnds();
    takeWord("in");

    for (skipLineEnds(); at(Token::Kind::OpenBracket) || (at(Token::Kind::Word) && !atWord("esac"));
         skipLineEnds()) {
      command.parts.push_back(parseCaseArm());
    }
    expectEnd("esac", command);
    return command;
  }

  /// A pattern with brackets of its own, as in `@(a|b)`, gets a word without a token.
  Command parseCaseArm() {
    Command arm = start(Kind::CaseArm);
    take(Token::Kind::OpenBracket);

    for (int open = 1; open > 0 && !rest_.empty() && !at(Token::Kind::EndOfCommand);) {
      const Token& token = next();
      if (token.isWord() && open == 1) {
        arm.words.push_back({&token});
      } else if (token.kind == Token::Kind::OpenBracket) {
        arm.words.emplace_back();
        ++open;
      } else if (token.kind == Token::Kind::CloseBracket) {
        --open;
      }
    }

    arm.parts.push_back(parseList());
    if (at(Token::Kind::EndOfCase)) {
      arm.tokens = {&next(), 1};
    }
    return arm;
  }

  Command parseTest() {
    Command test = start(Kind::Test);
    next();
    test.tokens = takeThrough([](const Token& each) { return each.text == "]]"; });
    return test;
  }

  bool atEmptyBrackets(std::size_t ahead) const {
    return rest_.size() > ahead + 1 && rest_[ahead].kind == Token::Kind::OpenBracket &&
           rest_[ahead + 1].kind == Token::Kind::CloseBracket;
  }

  bool atFunction() const {
    if (atWord("function")) {
      return rest_.size() > 1 && rest_[1].isWord();
    }
    return atEmptyBrackets(1) && !rest_.front().text.ends_with('=');
  }

  Command parseFunction() {
    Command function = start(Kind::Function);
    takeWord("function");
    function.words.push_back({&next()});
    if (atEmptyBrackets(0)) {
      rest_ = rest_.subspan(2);
    }

    skipLineEnds();
    function.parts.push_back(parseCommand());
    return function;
  }

  const SourcePtr& source_;
  Tokens rest_;
  const WordStorage& storage_;
  Budget& budget_;
  Findings& findings_;
  std::size_t lastOffset_ = 0;
};

}  // namespace

Script::Script(SourcePtr source, std::string_view range, Budget& budget, Findings& findings)
    : source_(std::move(source)),
      tokens_(tokenize(source_, range, storage_, findings)),
      root_(Parser(source_, tokens_, storage_, budget, findings).parseScript()) {}

}  // namespace moeconf::shell
