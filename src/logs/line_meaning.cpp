#include "logs/line_meaning.hpp"

#include "catalog/catalog.hpp"
#include "catalog/record.hpp"

namespace moeconf::logs {

LineClassifier::LineClassifier(const Strings& ignored)
    : entries_(entriesWithout(ignored)), finder_(anchorsOf(entries_)) {}

std::vector<LineClassifier::Entry> LineClassifier::entriesWithout(const Strings& ignored) {
  std::vector<Entry> entries;
  for (const Signature& signature : signatures()) {
    for (const Phrase& phrase : signature.phrases) {
      entries.push_back({phrase, holds(ignored, signature.id) ? nullptr : &signature});
    }
  }

  Record marks(builtIn("log-marks.yaml"), "log-marks.yaml");
  for (const std::string_view name : kNames<Mark>) {
    for (const std::string& text : marks.texts(name)) {
      entries.push_back({Phrase(text), nullptr, enumNamed<Mark>(name).value()});
    }
  }
  marks.finish();
  return entries;
}

Strings LineClassifier::anchorsOf(const std::vector<Entry>& entries) {
  Strings anchors;
  for (const Entry& entry : entries) {
    anchors.push_back(entry.phrase.anchor());
  }
  return anchors;
}

std::optional<LineMeaning> LineClassifier::meaningOf(std::string_view line) {
  finder_.find(line, found_);

  std::optional<LineMeaning> meaning;
  for (const std::size_t index : found_) {
    const Entry& entry = entries_[index];
    std::optional<Values> values = entry.phrase.find(line);
    if (!values) {
      continue;
    }

    if (!meaning) {
      meaning = LineMeaning{.offset = line.find(entry.phrase.anchor())};
    }
    if (entry.signature == nullptr) {
      meaning->marks.set(static_cast<std::size_t>(entry.mark));
      if (entry.mark == Mark::Figure) {
        meaning->figures.merge(*values);
      }
    } else if (meaning->signature == nullptr) {
      meaning->signature = entry.signature;
      meaning->values = entry.signature->find(line).value();
    }
  }
  return meaning;
}

}  // namespace moeconf::logs
