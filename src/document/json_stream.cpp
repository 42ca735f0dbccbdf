#include "document/json_stream.hpp"

#include <nlohmann/json.hpp>

#include "document/parse_errors.hpp"

namespace moeconf {
namespace {

using Json = nlohmann::json;

/// Follows the parser's events and keeps the path to the current value. An event returns false to
/// stop the parser.
class ScalarVisitor final : public nlohmann::json_sax<Json> {
 public:
  explicit ScalarVisitor(const JsonScalarAction& action) : action_(action) {}

  const std::optional<std::string>& failure() const { return failure_; }

  bool null() override { return visitScalar(""); }
  bool boolean(bool value) override { return visitScalar(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return visitScalar(std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return visitScalar(std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return visitScalar(text);
  }
  bool string(string_t& value) override { return visitScalar(value); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return open(Node::Kind::Object); }
  bool start_array(std::size_t /*size*/) override { return open(Node::Kind::Array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    path_.back() = name;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    failure_ = formatted("not valid JSON near byte {}", position);
    return false;
  }

 private:
  struct OpenContainer {
    Node::Kind kind;
    std::size_t nextIndex = 0;
  };

  /// An array's item has no key event, so its index is put in the path when the item starts.
  void startValue() {
    if (!open_.empty() && open_.back().kind == Node::Kind::Array) {
      path_.back() = std::to_string(open_.back().nextIndex);
      ++open_.back().nextIndex;
    }
  }

  bool visitScalar(const std::string& text) {
    startValue();
    action_(path_, text);
    return true;
  }

  bool open(Node::Kind kind) {
    if (open_.size() >= kMaxDepth) {
      failure_ = kTooDeepMessage;
      return false;
    }
    startValue();
    path_.emplace_back();
    open_.push_back({kind});
    return true;
  }

  bool close() {
    path_.pop_back();
    open_.pop_back();
    return true;
  }

  const JsonScalarAction& action_;
  JsonPath path_;
  std::vector<OpenContainer> open_;
  std::optional<std::string> failure_;
};

}  // namespace

std::optional<std::string> streamJson(std::istream& stream, const JsonScalarAction& action) {
  ScalarVisitor visitor(action);
  Json::sax_parse(stream, &visitor);
  return visitor.failure();
}

}  // namespace moeconf
