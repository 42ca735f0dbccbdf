#include "catalog/config_reader.hpp"

namespace moeconf {
namespace {

bool turnsNothingOn(const Node& value) {
  if (value.isContainer()) {
    return value.size() == 0;
  }
  return value.isNull() || value.boolean() == false || value.number() == 0 || value.text().empty();
}

}  // namespace

const Node& ConfigReader::operator[](std::string_view key) {
  const Node& value = config_[key];
  if (value.present()) {
    used_.push_back(&value);
  }
  return value;
}

std::optional<Int> ConfigReader::find(Words keys) {
  // Far above any model, and low enough that a product of two sizes stays exact.
  constexpr Int kLargestSize = Int{1} << 24U;

  for (const std::string_view key : keys) {
    const Count size((*this)[key]);
    if (!size.given()) {
      continue;
    }
    if (size && *size >= 0 && *size <= kLargestSize) {
      return *size;
    }
    fail(formatted("its {} is not a usable size", key));
  }
  return std::nullopt;
}

Int ConfigReader::require(Words keys) {
  const auto size = find(keys);
  if (!size || *size == 0) {
    fail(formatted("it has no {}", *keys.begin()));
    return 1;
  }
  return *size;
}

void ConfigReader::fail(std::string reason) {
  if (!failure_) {
    failure_ = std::move(reason);
  }
}

Strings ConfigReader::unusedKeys() const {
  Strings keys;
  for (const Node& member : config_) {
    if (!holds(used_, &member) && !turnsNothingOn(member)) {
      keys.push_back(member.key());
    }
  }
  return keys;
}

}  // namespace moeconf
