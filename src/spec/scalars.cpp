#include "spec/scalars.hpp"

#include <cmath>

#include "catalog/hardware_catalog.hpp"
#include "deployment/version.hpp"
#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

constexpr double kTokensPerK = 1024;

/// `8.000` is eight thousand in much of the world.
bool mayHaveThousandsPoint(std::string_view text) {
  constexpr std::size_t kGroupSize = std::string_view(".000").size();
  return text.size() > kGroupSize && text[text.size() - kGroupSize] == '.';
}

/// The number in a count. It may have decimals, as in `1.5k`.
std::optional<double> parseAmount(std::string_view text) {
  if (const auto whole = parseInteger(text)) {
    return static_cast<double>(*whole);
  }
  if (mayHaveThousandsPoint(text)) {
    return std::nullopt;
  }
  return parseNumber(text);
}

std::optional<double> parseTokens(std::string_view text) {
  if (!text.ends_with('k') && !text.ends_with('K')) {
    return parseAmount(text);
  }

  text.remove_suffix(1);
  if (const auto amount = parseAmount(trim(text))) {
    return *amount * kTokensPerK;
  }
  return std::nullopt;
}

std::optional<double> parseReal(std::string_view text) {
  // A comma is not taken for a separator here: `1,500` may be one and a half.
  if (const auto whole = parseInteger(text); whole && !contains(text, ",")) {
    return static_cast<double>(*whole);
  }
  return parseNumber(text);
}

class ScalarReader {
 public:
  ScalarReader(const Node& value, const Field& field, const std::string& name, Findings& findings)
      : value_(value), text_(trim(value.text())), field_(field), name_(name), findings_(findings) {}

  Node read() const {
    if (!isUtf8(text_)) {
      return invalid("UTF-8 text");
    }

    switch (field_.type) {
      case FieldType::Integer:
      case FieldType::CountByNodes:
      case FieldType::CountList:
        return count(parseAmount(text_), "a whole number");
      case FieldType::Tokens:
        return count(parseTokens(text_), "a number of tokens, such as 18000 or 64k");
      case FieldType::Number:
        return number();
      case FieldType::Boolean:
        return boolean();
      case FieldType::Choice:
        return choice();
      case FieldType::Hardware:
        return hardware();
      case FieldType::Version:
        return version();
      case FieldType::LocalPath:
      case FieldType::PathList:
        return localPath();
      case FieldType::HostPath:
        return hostPath();
      default:
        return line();
    }
  }

 private:
  Node invalid(std::string_view wanted, std::string help = {}) const {
    findings_
        .add("invalid-value", {value_},
             formatted("{} must be {}, not {}", name_, wanted, shown(value_)))
        .help(std::move(help));
    return unknownAt(value_.origin);
  }

  Node notOneOf(const Strings& names) const {
    return invalid(listed(names), choiceSuggestion(text_, names));
  }

  Node count(std::optional<double> amount, std::string_view wanted) const {
    if (hasLeadingZero(text_)) {
      return invalid(
          "a decimal number",
          "a leading zero is ambiguous, since some readers take it for octal; remove it");
    }
    if (!amount || *amount != std::floor(*amount)) {
      return invalid(wanted);
    }

    const Range& range = field_.range.value();
    if (!range.includes(*amount)) {
      return invalid(formatted("from {:.0f} to {:.0f}", range.least(), range.most()));
    }
    return {static_cast<Int>(*amount), value_.origin};
  }

  Node number() const {
    const auto real = parseReal(text_);
    if (!real) {
      return invalid("a number", "use a point for decimals, and no other separator");
    }

    const Range& range = field_.range.value();
    if (!range.includes(*real)) {
      return invalid(formatted("from {:g} to {:g}", range.least(), range.most()));
    }
    return {*real, value_.origin};
  }

  Node boolean() const {
    if (const auto on = parseSwitch(text_)) {
      return {*on, value_.origin};
    }
    return invalid("true or false");
  }

  Node choice() const {
    if (field_.isChoice != nullptr && field_.isChoice(text_)) {
      return {text_, value_.origin};
    }

    const Strings names = field_.choices();
    if (const auto found = std::ranges::find(names, folded(text_), folded); found != names.end()) {
      return {*found, value_.origin};
    }
    return notOneOf(names);
  }

  Node hardware() const {
    if (const Hardware* found = findHardware(text_)) {
      return {found->name, value_.origin};
    }
    return notOneOf(hardwareNames());
  }

  Node version() const {
    if (!parseVersion(text_)) {
      return invalid("a release number, such as 3.0 or 0.23");
    }
    return {text_, value_.origin};
  }

  Node line() const {
    if (text_.empty()) {
      return invalid("some text");
    }
    if (printable(text_) != text_) {
      return invalid("one line of text without control characters");
    }
    return {text_, value_.origin};
  }

  Node hostPath() const {
    Node path = line();
    if (!path.isUnknown() && !text_.starts_with('/')) {
      return invalid("an absolute path");
    }
    return path;
  }

  /// A path in a file is relative to that file, and a path in a flag to the working folder.
  Node localPath() const {
    Node path = line();
    const SourcePtr& source = value_.origin.source;
    const bool isInFile = source && source->isFile();
    if (path.isUnknown() || !isInFile) {
      return path;
    }
    return {joinPath(parentPath(source->name()), text_), value_.origin};
  }

  const Node& value_;
  std::string_view text_;
  const Field& field_;
  const std::string& name_;
  Findings& findings_;
};

}  // namespace

Node typedScalar(const Node& value, const Field& field, const std::string& name,
                 Findings& findings) {
  if (value.isUnknown()) {
    return value;
  }
  if (!value.isScalar()) {
    return wrongShape(value, name, "a single value", findings);
  }
  return ScalarReader(value, field, name, findings).read();
}

Node unknownAt(const Origin& origin) {
  return Node(Node::Kind::Unknown, origin);
}

Node wrongShape(const Node& value, const std::string& name, std::string_view wanted,
                Findings& findings) {
  Finding& finding = findings.add("invalid-value", {value},
                                  formatted("{} must be {}, not {}", name, wanted, shown(value)));
  if (value.isPlain() && contains(value.text(), ":")) {
    finding.help("is a space missing after a colon?");
  } else if (formKindOf(value)) {
    finding.help(formatted("write the value itself; {} works only for a value under env or options",
                           value.begin()->key()));
  }
  return unknownAt(value.origin);
}

Node blankValue(const Node& value, const std::string& name, Findings& findings) {
  findings.add("invalid-value", {value}, formatted("{} has no value", name))
      .help("give one, or write null to unset it");
  return unknownAt(value.origin);
}

}  // namespace moeconf
