#include "shell/interpreter.hpp"
#include "shell/text_commands.hpp"

namespace moeconf::shell {
namespace {

bool redirectsOutput(std::string_view sign) {
  return oneOf(sign, {">", ">>", ">|", ">&", "1>", "1>>", "1>&", "&>", "&>>"});
}

bool redirectsInput(std::string_view sign) {
  return sign.starts_with('<') || sign.starts_with("0<");
}

Value withoutLeadingTabs(const Value& text) {
  Value result{.origin = text.origin};
  for (std::size_t start = 0; start < text.text.size();) {
    start = std::min(text.text.find_first_not_of('\t', start), text.text.size());
    const std::size_t end = std::min(text.text.find('\n', start), text.text.size() - 1) + 1;
    result.append(text.part(start, end - start));
    start = end;
  }
  return result;
}

/// The options of `read`, and the names after them.
struct ReadRequest {
  std::string letters;
  /// The value of `-d`.
  std::optional<std::string> delimiter;
  ValueSpan names;
};

ReadRequest readRequestOf(ValueSpan arguments) {
  ReadRequest request;
  while (!arguments.empty() && arguments.front().text.starts_with('-')) {
    const std::string& option = arguments.front().text;
    const bool takesValue =
        holds(std::string_view("dinNptu"), option.back()) && arguments.size() > 1;
    if (takesValue && option.back() == 'd') {
      request.delimiter = arguments[1].text;
    }

    request.letters += option;
    arguments = arguments.subspan(takesValue ? 2 : 1);
  }
  request.names = arguments;
  return request;
}

Values fieldsOfLine(const Value& line, const std::string& separators) {
  Values items;
  Fields fields(Fields::Mode::Words, line.origin, separators, items);
  fields.addValue(line, line.origin, false);
  fields.finish();
  return items;
}

/// What one variable gets of a line: all but the separating spaces at its ends.
Value trimmedLine(const Value& line, std::string separators) {
  std::erase_if(separators, [](char c) { return !isSpace(c); });
  const std::size_t start = std::min(line.text.find_first_not_of(separators), line.text.size());
  return line.part(start, line.text.find_last_not_of(separators) + 1 - start);
}

}  // namespace

void Interpreter::runRedirected(const Command& command) {
  if (command.redirections.empty()) {
    runBare(command);
    return;
  }
  if (loadsVariables(command)) {
    return;
  }

  Stream* const outerInput = input_;
  Stream* const outerOutput = output_;
  Stream read;
  Stream written;
  const Redirection* toFile = nullptr;

  for (const Redirection& redirection : command.redirections) {
    if (redirectsInput(redirection.sign->text)) {
      read = inputFrom(redirection);
      input_ = &read;
    } else if (redirectsOutput(redirection.sign->text)) {
      const bool isLost =
          redirection.sign->text.ends_with('&') || redirection.target->text == "/dev/null";
      toFile = isLost ? nullptr : &redirection;
      output_ = isLost ? nullptr : &written;
    }
  }

  runBare(command);
  input_ = outerInput;
  output_ = outerOutput;

  if (toFile != nullptr && paths_.isAlive) {
    session_.writeFile(expander_.expandText(*toFile->target), std::move(written),
                       toFile->sign->text.ends_with(">>"));
  }
}

Stream Interpreter::inputFrom(const Redirection& redirection) {
  const Token& sign = *redirection.sign;
  if (sign.text.ends_with("<<<")) {
    Stream line{expander_.expandText(*redirection.target)};
    line.text.append("\n", {});
    return line;
  }
  if (sign.kind != Token::Kind::HereDocument) {
    return {.isKnown = false};
  }

  Value text;
  if (std::ranges::any_of(redirection.target->parts, &WordPart::quoted)) {
    const auto start = static_cast<std::size_t>(redirection.lines.data() - source_->text().data());
    text = {std::string(redirection.lines), Origin::in(source_, start)};
    session_.budget.spendOn(text);
  } else {
    text = expander_.expandRange(redirection.lines, Quoting::HereDocument);
  }
  return {.text = sign.text.ends_with('-') ? withoutLeadingTabs(text) : text, .isDocument = true};
}

std::optional<Value> Interpreter::outputOf(std::string_view commands) {
  ++substitutions_;
  paths_.status.reset();

  // A script of ours computes nothing that matters in this way.
  if (!followsCalls_) {
    return std::nullopt;
  }

  const Script& script = session_.parseRange(source_, commands);
  Stream printed;
  Stream* const outer = std::exchange(output_, &printed);
  inSubshell([&] { run(script.root()); });
  output_ = outer;

  // `$(<file)` reads a file.
  const bool isKnown = printed.isKnown && !trim(commands).starts_with('<');
  return isKnown ? std::optional(std::move(printed.text)) : std::nullopt;
}

void Interpreter::print(const Value& text) {
  if (output_ != nullptr) {
    session_.budget.spendOn(text);
    output_->text.append(text);
  }
}

void Interpreter::printUnknown() {
  if (output_ != nullptr) {
    output_->isKnown = false;
  }
}

/// Returns false for any other command.
bool Interpreter::runTextCommand(ValueSpan words) {
  if (!isTextCommand(words.front().text)) {
    return false;
  }

  const bool hasInput = input_ != nullptr && input_->isKnown;
  const std::optional<Value> text =
      printedBy(words, hasInput ? &input_->text : nullptr, session_.budget);
  if (text) {
    print(*text);
  } else {
    printUnknown();
  }

  paths_.status = words.front().text == "echo" ? Truth(true) : std::nullopt;
  return true;
}

void Interpreter::runCat(ValueSpan words) {
  paths_.status.reset();
  const bool readsFiles = words.size() > 1 && words.front().text == "cat" && words[1].text != "-";
  if (readsFiles || input_ == nullptr || !input_->isKnown) {
    printUnknown();
    return;
  }

  print(input_->text);
  if (output_ != nullptr && input_->isDocument) {
    output_->isDocument = true;
  }
}

void Interpreter::runTee(ValueSpan words) {
  const bool appends = std::ranges::count(words, "-a", &Value::text) > 0;
  for (const Value& path : words.subspan(1)) {
    if (input_ != nullptr && !path.text.starts_with('-')) {
      session_.writeFile(path, *input_, appends);
    }
  }
  runCat(words);
}

void Interpreter::runPrintf(ValueSpan words) {
  const bool assigns = words.size() > 2 && words[1].text == "-v";
  ValueSpan arguments = words.subspan(assigns ? 3 : 1);
  arguments = arguments.subspan(!arguments.empty() && arguments.front().text == "--" ? 1 : 0);

  const std::optional<Value> text = printedByFormat(arguments, session_.budget);
  paths_.status = true;

  if (assigns && text) {
    assign(words[2].text, *text);
  } else if (assigns) {
    assignUnknown(words[2].text, words[2].origin);
  } else if (text) {
    print(*text);
  } else {
    printUnknown();
  }
}

/// The next line of the input, or all of it. This sets the status as `read` does.
std::optional<Value> Interpreter::takeInput(bool takesAll) {
  paths_.status.reset();
  if (input_ == nullptr) {
    return std::nullopt;
  }

  const Value& text = input_->text;
  const std::size_t end = takesAll ? std::string::npos : text.text.find('\n');
  const bool mayHideLineEnd = !takesAll && hasHole(text.text.substr(0, end));
  if (!input_->isKnown || mayHideLineEnd) {
    input_->isKnown = false;
    return std::nullopt;
  }

  session_.budget.spendBytes(text.text.size());
  Value line = text.part(0, end);
  paths_.status = end != std::string::npos;

  // After a branch that may not run, it is not known how much is left.
  *input_ = {.text = end == std::string::npos ? Value() : text.part(end + 1),
             .isKnown = session_.branch == 0};
  return line;
}

void Interpreter::runRead(ValueSpan words) {
  const ReadRequest request = readRequestOf(words.subspan(1));
  const bool isPlain = request.letters.find_first_not_of("-rad") == std::string::npos &&
                       request.delimiter.value_or("").empty();

  std::optional<Value> line = takeInput(request.delimiter.has_value());
  if (!isPlain || (line && !holds(request.letters, 'r') && contains(line->text, "\\"))) {
    line.reset();
    paths_.status.reset();
  }
  const Values items = line ? fieldsOfLine(*line, expander_.separators()) : Values();

  for (std::size_t index = 0; index < request.names.size(); ++index) {
    const Value& name = request.names[index];
    if (holds(request.letters, 'a') && line) {
      variables_.change(name.text) = Variable::list(items);
    } else if (holds(request.letters, 'a')) {
      assignUnknownList(name.text, name.origin);
    } else if (line && request.names.size() == 1) {
      assign(name.text, trimmedLine(*line, expander_.separators()));
    } else if (line && line->isKnown() &&
               (index + 1 < request.names.size() || items.size() <= index + 1)) {
      assign(name.text, index < items.size() ? items[index] : Value{.origin = name.origin});
    } else {
      assignUnknown(name.text, name.origin);
    }
  }
}

}  // namespace moeconf::shell
