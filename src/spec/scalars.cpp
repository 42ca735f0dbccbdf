#include "spec/scalars.hpp"

#include <cmath>

#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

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
      case FieldType::Tokens:
        return count();
      case FieldType::Number:
        return number();
      case FieldType::Boolean:
        return parseSwitch(text_) ? Node(*parseSwitch(text_), value_.origin)
                                  : invalid("true or false");
      case FieldType::Choice:
        return choice();
      case FieldType::Hardware:
        return hardware();
      case FieldType::Version:
        return parseVersion(text_) ? Node(text_, value_.origin)
                                   : invalid("a release number, such as 3.0 or 0.23");
      case FieldType::LocalPath:
      case FieldType::PathList:
        return localPath();
      default:
        return text();
    }
  }

 private:
  Node invalid(std::string_view wanted, std::string help = {}) const {
    findings_
        .add("invalid-value", {value_},
             formatted("{} must be {}, not {}", name_, wanted, shown(value_)))
        .help(std::move(help));
    return Node(Node::Kind::Unknown, value_.origin);
  }

  bool inRange(double number) const { return number >= field_.least && number <= field_.most; }

  Node count() const {
    constexpr double kKibi = 1024;
    if (hasLeadingZero(text_)) {
      return invalid(
          "a decimal number",
          "a leading zero is ambiguous, since some readers take it for octal; remove it");
    }
    const bool inK =
        field_.type == FieldType::Tokens && (text_.ends_with('k') || text_.ends_with('K'));
    const std::string_view digits = inK ? trim(text_.substr(0, text_.size() - 1)) : text_;
    const auto whole = parseInteger(digits);
    // `8.000` is eight thousand in much of the world.
    const bool maybeThousands = digits.size() > 4 && digits[digits.size() - 4] == '.';
    const auto real =
        whole ? static_cast<double>(*whole) : (maybeThousands ? std::nullopt : parseNumber(digits));
    const double amount = real.value_or(0) * (inK ? kKibi : 1);
    if (!real || amount != std::floor(amount)) {
      return invalid(field_.type == FieldType::Tokens ? "a number of tokens, such as 18000 or 64k"
                                                      : "a whole number");
    }
    if (!inRange(amount)) {
      return invalid(formatted("from {:.0f} to {:.0f}", field_.least, field_.most));
    }
    return {static_cast<Int>(amount), value_.origin};
  }

  Node number() const {
    // With a comma, `1,500` may be one and a half.
    const auto whole = contains(text_, ",") ? std::nullopt : parseInteger(text_);
    const auto real = whole ? static_cast<double>(*whole) : parseNumber(text_);
    if (!real) {
      return invalid("a number", "use a point for decimals, and no other separator");
    }
    if (!inRange(*real)) {
      return invalid(formatted("from {:g} to {:g}", field_.least, field_.most));
    }
    return {*real, value_.origin};
  }

  std::string advice(const Strings& names) const {
    const auto near = nearest(text_, names);
    return near ? formatted("did you mean {}?", *near) : "";
  }

  Node choice() const {
    const Strings names = field_.choices();
    const std::string wanted = folded(text_);
    const auto found = std::ranges::find(names, wanted, folded);
    return found != names.end() ? Node(*found, value_.origin)
                                : invalid(listed(names), advice(names));
  }

  Node hardware() const {
    if (const auto found = findHardware(text_)) {
      return {found->name, value_.origin};
    }
    return invalid(listed(hardwareNames()), advice(hardwareNames()));
  }

  Node text() const {
    if (text_.empty()) {
      return invalid("some text");
    }
    if (printable(text_) != text_) {
      return invalid("one line of text without control characters");
    }
    if (field_.type == FieldType::HostPath && !text_.starts_with('/')) {
      return invalid("an absolute path");
    }
    return {text_, value_.origin};
  }

  Node localPath() const {
    Node path = text();
    const SourcePtr& source = value_.origin.source;
    if (path.isUnknown() || !source || !source->isFile()) {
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

Node wrongShape(const Node& value, const std::string& name, std::string_view wanted,
                Findings& findings) {
  Finding& finding = findings.add("invalid-value", {value},
                                  formatted("{} must be {}, not {}", name, wanted, shown(value)));
  if (value.isPlain() && contains(value.text(), ":")) {
    finding.help("is a space missing after a colon?");
  }
  return Node(Node::Kind::Unknown, value.origin);
}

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

}  // namespace moeconf
