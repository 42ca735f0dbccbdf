#include "catalog/record.hpp"

#include <stdexcept>

namespace moeconf {

Record::Record(const Node& object, std::string place) : object_(&object), place_(std::move(place)) {
  read_.reserve(object.size());
}

bool Record::boolean(std::string_view key) {
  const auto value = member(key).boolean();
  if (!value) {
    fail(key, "must be true or false");
  }
  return *value;
}

Int Record::integer(std::string_view key) {
  const auto value = member(key).integer();
  if (!value) {
    fail(key, "must be a whole number");
  }
  return *value;
}

double Record::number(std::string_view key) {
  const auto value = member(key).number();
  if (!value) {
    fail(key, "must be a number");
  }
  return *value;
}

std::string Record::text(std::string_view key) {
  const Node& value = member(key);
  if (!value.isString()) {
    fail(key, "must be text");
  }
  return value.text();
}

Version Record::version(std::string_view key) {
  const auto value = parseVersion(text(key));
  if (!value) {
    fail(key, "must be a release number");
  }
  return *value;
}

Strings Record::texts(std::string_view key) {
  Strings values;
  for (const Node& item : list(key)) {
    if (!item.isString()) {
      fail(key, "must hold text only");
    }
    values.push_back(item.text());
  }
  return values;
}

std::vector<Int> Record::integers(std::string_view key) {
  std::vector<Int> values;
  for (const Node& item : list(key)) {
    const auto value = item.integer();
    if (!value) {
      fail(key, "must hold whole numbers only");
    }
    values.push_back(*value);
  }
  return values;
}

Record Record::record(std::string_view key) {
  const Node& value = member(key);
  if (!value.isObject()) {
    fail(key, "must be an object");
  }
  return {value, formatted("{}, {}", place_, key)};
}

void Record::finish() const {
  for (const Node& value : *object_) {
    if (!holds(read_, &value)) {
      fail(value.key(), "is not a known key");
    }
  }
}

void Record::fail(std::string_view key, std::string_view problem) const {
  throw std::logic_error(formatted("configs/{}: {} {}", place_, key, problem));
}

const Node& Record::member(std::string_view key) {
  const Node& value = (*object_)[key];
  if (!value.present()) {
    fail(key, "is missing");
  }
  read_.push_back(&value);
  return value;
}

const Node& Record::list(std::string_view key) {
  const Node& value = member(key);
  if (!value.isArray()) {
    fail(key, "must be a list");
  }
  return value;
}

}  // namespace moeconf
