#include "logs/signatures.hpp"

#include "catalog/catalog.hpp"
#include "catalog/record.hpp"

namespace moeconf::logs {
namespace {

/// Reads a key that most entries leave out.
Strings textsIfGiven(Record& record, std::string_view key) {
  return holds(record.keys(), key) ? record.texts(key) : Strings();
}

std::optional<std::string> textIfGiven(Record& record, std::string_view key) {
  return holds(record.keys(), key) ? std::optional(record.text(key)) : std::nullopt;
}

std::vector<Phrase> phrasesOf(const Strings& texts) {
  return {texts.begin(), texts.end()};
}

SpecChange readChange(const Node& entry, const std::string& place) {
  constexpr std::array kKinds{std::pair("raise", SpecChange::Kind::Raise),
                              std::pair("lower", SpecChange::Kind::Lower),
                              std::pair("off", SpecChange::Kind::TurnOff)};

  Record record(entry, place);
  SpecChange change{.values = textsIfGiven(record, "to"),
                    .after = textIfGiven(record, "after"),
                    .without = textIfGiven(record, "without")};
  for (const auto& [name, kind] : kKinds) {
    if (const auto key = textIfGiven(record, name)) {
      change.kind = kind;
      change.keys = {*key};
    }
  }

  if (change.keys.empty()) {
    Record values = record.record("set");
    change.keys = values.keys();
    for (const std::string& key : change.keys) {
      change.values.push_back(values.text(key));
    }
  }
  record.finish();
  return change;
}

Signature readSignature(Node entry) {
  const std::string place = "signatures.yaml, " + entry.key();
  const Node changes = entry.take("changes");

  Record record(entry, place);
  Signature signature{.id = entry.key(),
                      .kind = enumNamed<SignatureKind>(record.text("kind")).value(),
                      .runtime = textIfGiven(record, "runtime"),
                      .mayBeInfo = holds(record.keys(), "mayBeInfo") && record.boolean("mayBeInfo"),
                      .codes = textsIfGiven(record, "codes"),
                      .phrases = phrasesOf(record.texts("phrases")),
                      .details = phrasesOf(textsIfGiven(record, "details")),
                      .says = record.texts("says"),
                      .help = record.texts("help"),
                      .keys = textsIfGiven(record, "keys"),
                      .rules = textsIfGiven(record, "rules"),
                      .source = record.text("source"),
                      .example = record.text("example")};
  record.finish();

  for (const Node& change : changes) {
    signature.changes.push_back(readChange(change, place));
  }
  return signature;
}

std::vector<Signature> loadSignatures() {
  std::vector<Signature> all;
  std::ranges::transform(builtIn("signatures.yaml"), std::back_inserter(all), readSignature);
  return all;
}

}  // namespace

std::optional<Values> Signature::find(std::string_view line) const {
  std::optional<Values> values;
  for (const Phrase& phrase : phrases) {
    if (std::optional<Values> found = phrase.find(line)) {
      found->merge(values.value_or(Values()));
      values = std::move(found);
    }
  }

  if (values) {
    for (const Phrase& detail : details) {
      values->merge(detail.find(line).value_or(Values()));
    }
  }
  return values;
}

const std::vector<Signature>& signatures() {
  static const std::vector<Signature> kSignatures = loadSignatures();
  return kSignatures;
}

const Signature* findSignature(std::string_view id) {
  const auto found = std::ranges::find(signatures(), id, &Signature::id);
  return found == signatures().end() ? nullptr : &*found;
}

}  // namespace moeconf::logs
