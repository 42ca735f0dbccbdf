#include "document/origin.hpp"

#include "document/text.hpp"
#include "document/unicode.hpp"

namespace moeconf {

std::size_t Source::lineIndex(std::size_t offset) const {
  if (lineStarts_.empty()) {
    lineStarts_.push_back(0);
    for (auto at = text_.find('\n'); at != std::string::npos && at + 1 < text_.size();
         at = text_.find('\n', at + 1)) {
      lineStarts_.push_back(at + 1);
    }
  }
  return static_cast<std::size_t>(std::ranges::upper_bound(lineStarts_, offset) -
                                  lineStarts_.begin()) -
         1;
}

Position Source::position(std::size_t offset) const {
  if (!isFile_) {
    return onlyPosition_;
  }
  const std::size_t index = lineIndex(offset);
  const std::string_view before =
      std::string_view(text_).substr(lineStarts_[index], offset - lineStarts_[index]);
  return {static_cast<int>(index + 1), static_cast<int>(characterCount(before) + 1)};
}

bool Source::mayHoldPasswords() const {
  if (secrecy_ == Secrecy::Unexamined) {
    const std::string text = lower(text_);
    const bool secret =
        contains(text, "ansible_") || contains(text, "password") || contains(text, "密码");
    secrecy_ = secret ? Secrecy::Secret : Secrecy::Open;
  }
  return secrecy_ == Secrecy::Secret;
}

std::string Source::excerpt(std::size_t offset) const {
  constexpr std::size_t kReach = 100;
  if (text_.empty() || mayHoldPasswords()) {
    return {};
  }
  const std::size_t index = lineIndex(offset);
  const std::string_view text = text_;
  const std::size_t end = std::min(text.find('\n', lineStarts_[index]), text.size());
  offset = std::min(offset, end);
  const std::size_t start = std::max(lineStarts_[index], offset > kReach ? offset - kReach : 0);
  const std::string line = printable(text.substr(start, std::min(end, offset + kReach) - start));
  const std::string name = folded(line);
  if (contains(name, "apikey") || contains(name, "secret") || contains(name, "hftoken")) {
    return {};
  }
  const std::string number = std::to_string(index + 1);
  const std::size_t indent = displayWidth(printable(text.substr(start, offset - start)));
  return formatted("  {} | {}\n  {} | {}^", number, line, std::string(number.size(), ' '),
                   std::string(indent, ' '));
}

Origin Origin::in(SourcePtr source, std::size_t offset, Standing standing) {
  const auto at = static_cast<std::uint32_t>(offset);
  return {std::move(source), at, at, standing};
}

Origin Origin::named(std::string label, Standing standing) {
  return in(std::make_shared<Source>(std::move(label)), 0, standing);
}

std::string Origin::describe() const {
  if (standing == Standing::Derived) {
    return "derived";
  }
  if (!source || standing == Standing::Default) {
    return "default";
  }
  return source->isFile() ? formatted("{}:{}", source->name(), source->position(offset).line)
                          : source->name();
}

}  // namespace moeconf
