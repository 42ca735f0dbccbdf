#include "document/json_stream.hpp"

#include <nlohmann/json.hpp>

namespace moeconf {
namespace {

using Json = nlohmann::json;

class ScalarVisitor final : public nlohmann::json_sax<Json> {
 public:
  explicit ScalarVisitor(const std::function<void(const JsonPath&, const std::string&)>& action)
      : action_(action) {}
  const std::optional<std::string>& failure() const { return failure_; }

  bool null() override { return scalar(""); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return scalar(text);
  }
  bool string(string_t& value) override { return scalar(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(std::nullopt); }
  bool start_array(std::size_t /*size*/) override { return open(0); }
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
  void nextItem() {
    if (!indices_.empty() && indices_.back()) {
      path_.back() = std::to_string((*indices_.back())++);
    }
  }
  bool scalar(const std::string& text) {
    nextItem();
    action_(path_, text);
    return true;
  }
  bool open(std::optional<std::size_t> firstIndex) {
    nextItem();
    path_.emplace_back();
    indices_.push_back(firstIndex);
    if (path_.size() > kMaxDepth) {
      failure_ = "nested deeper than the limit of 64 levels";
    }
    return !failure_;
  }
  bool close() {
    path_.pop_back();
    indices_.pop_back();
    return true;
  }

  const std::function<void(const JsonPath&, const std::string&)>& action_;
  JsonPath path_;
  std::vector<std::optional<std::size_t>> indices_;
  std::optional<std::string> failure_;
};

}  // namespace

std::optional<std::string> streamJson(
    std::istream& stream, const std::function<void(const JsonPath&, const std::string&)>& action) {
  ScalarVisitor visitor(action);
  Json::sax_parse(stream, &visitor);
  return visitor.failure();
}

}  // namespace moeconf
