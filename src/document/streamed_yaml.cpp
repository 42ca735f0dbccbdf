#include "document/streamed_yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include "document/parse_errors.hpp"

namespace moeconf {
namespace {

std::size_t lineOfMark(const YAML::Mark& mark) {
  return static_cast<std::size_t>(std::max(mark.line, 0));
}

/// An exception is the only way to stop yaml-cpp from inside a handler.
struct StopStreaming : std::exception {
  StopStreaming(const char* why, const YAML::Mark& mark) : message(why), line(lineOfMark(mark)) {}

  const char* message;
  std::size_t line;
};

/// Follows the parser's events and keeps the path to the current value.
class YamlScalarVisitor final : public YAML::EventHandler {
 public:
  explicit YamlScalarVisitor(const YamlScalarAction& action) : action_(action) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (hasStarted_) {
      throw StopStreaming("a second document starts here; a file holds one", mark);
    }
    hasStarted_ = true;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override { visit("", mark); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& value) override {
    visit(value, mark);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    throw StopStreaming("this file may not have aliases", mark);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/,
                       YAML::anchor_t /*anchor*/, YAML::EmitterStyle::value /*style*/) override {
    open(Expected::Item, mark);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Expected::Key, mark);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  enum class Expected { Item, Key, MemberValue };

  struct Level {
    Expected next;
    std::size_t nextIndex = 0;
  };

  bool expectsKey() const { return !levels_.empty() && levels_.back().next == Expected::Key; }

  void visit(const std::string& text, const YAML::Mark& mark) {
    if (expectsKey()) {
      path_.back() = text;
      levels_.back().next = Expected::MemberValue;
      return;
    }

    startValue();
    action_(path_, text, lineOfMark(mark));
  }

  void startValue() {
    if (levels_.empty()) {
      return;
    }

    Level& level = levels_.back();
    if (level.next == Expected::Item) {
      path_.back() = std::to_string(level.nextIndex);
      ++level.nextIndex;
    } else {
      level.next = Expected::Key;
    }
  }

  void open(Expected first, const YAML::Mark& mark) {
    if (expectsKey()) {
      throw StopStreaming("a key must be text", mark);
    }
    if (levels_.size() >= kMaxDepth) {
      throw StopStreaming(kTooDeepMessage, mark);
    }

    startValue();
    path_.emplace_back();
    levels_.push_back({first});
  }

  void close() {
    path_.pop_back();
    levels_.pop_back();
  }

  const YamlScalarAction& action_;
  JsonPath path_;
  std::vector<Level> levels_;
  bool hasStarted_ = false;
};

}  // namespace

std::optional<YamlStreamError> streamYaml(std::istream& stream, const YamlScalarAction& action) {
  YamlScalarVisitor visitor(action);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(visitor)) {
    }
  } catch (const StopStreaming& stop) {
    return YamlStreamError{stop.message, stop.line};
  } catch (const YAML::Exception& error) {
    return YamlStreamError{"not valid YAML", lineOfMark(error.mark)};
  }
  return std::nullopt;
}

}  // namespace moeconf
