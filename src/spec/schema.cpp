#include "spec/schema.hpp"

#include "catalog/hardware_catalog.hpp"
#include "document/launch_value.hpp"
#include "spec/fields.hpp"
#include "spec/launch_forms.hpp"

namespace moeconf {
namespace {

Strings hardwareSpellings() {
  Strings names = hardwareNames();
  std::ranges::copy(hardwareAliases(), std::back_inserter(names));
  return names;
}

// The JSON Schema.

Node textArray(const Strings& items) {
  return Node::array({items.begin(), items.end()});
}

Node ofType(std::string_view type) {
  return Node::object({{"type", type}});
}

Node anyScalar() {
  return Node::object({{"type", textArray({"string", "number", "boolean", "null"})}});
}

Node textMatching(std::string_view pattern) {
  return Node::object({{"type", "string"}, {"pattern", pattern}});
}

Node enumOf(const Strings& names) {
  return Node::object({{"enum", textArray(names)}});
}

Node anyOf(std::vector<Node> forms) {
  return Node::object({{"anyOf", Node::array(std::move(forms))}});
}

Node listOf(const Node& item) {
  return Node::object({{"type", "array"}, {"items", item}});
}

Node mapOf(const Node& value) {
  return Node::object({{"type", "object"}, {"additionalProperties", value}});
}

Node integerIn(const Range& range) {
  return Node::object({{"type", "integer"},
                       {"minimum", static_cast<Int>(range.least())},
                       {"maximum", static_cast<Int>(range.most())}});
}

Node numberIn(const Range& range) {
  return Node::object({{"type", "number"}, {"minimum", range.least()}, {"maximum", range.most()}});
}

Node mapWithOnly(Node properties) {
  return Node::object(
      {{"type", "object"}, {"properties", std::move(properties)}, {"additionalProperties", false}});
}

/// No key of a form is required, because another layer may give it.
Node formWithOnly(Node properties) {
  Node form = mapWithOnly(std::move(properties));
  form.set("minProperties", 1);
  return form;
}

Node extensionSchema() {
  const Node separator = textMatching(formatted("^[{}]+$", kSeparatorCharacters));
  return formWithOnly(Node::object(
      {{kPrependKey, anyScalar()}, {kAppendKey, anyScalar()}, {kSeparatorKey, separator}}));
}

Node fromEnvSchema() {
  return formWithOnly(Node::object({{kFromEnvKey, textMatching("^[A-Za-z_][A-Za-z0-9_]*$")}}));
}

Node fromSecretSchema() {
  const Node secret =
      formWithOnly(Node::object({{kSecretNameKey, anyScalar()}, {kSecretKeyKey, anyScalar()}}));
  return formWithOnly(Node::object({{kFromSecretKey, secret}}));
}

/// Any value of the engine's own, unless it has the key of a form.
Node optionSchema() {
  const auto hasKey = [](std::string_view key) {
    return Node::object({{"type", "object"}, {"required", Node::array({Node(key)})}});
  };
  const Node plain = Node::object({{"not", anyOf({hasKey(kFromEnvKey), hasKey(kFromSecretKey)})}});
  return anyOf({plain, fromEnvSchema(), fromSecretSchema()});
}

Node sectionSchema(Fields fields);

/// A schema for each form that the field's value may take, apart from null.
std::vector<Node> schemasOf(const Field& field) {
  switch (field.type) {
    case FieldType::Line:
    case FieldType::LocalPath:
    case FieldType::Version:
      return {ofType("string"), ofType("number")};
    case FieldType::HostPath:
      return {textMatching("^/")};
    case FieldType::Integer:
    case FieldType::CountByNodes:
      return {integerIn(field.range.value())};
    case FieldType::Tokens:
      return {integerIn(field.range.value()), textMatching("^[0-9][0-9_,.]*[kK]?$")};
    case FieldType::Number:
      return {numberIn(field.range.value())};
    case FieldType::Boolean:
      return {ofType("boolean")};
    case FieldType::Choice:
      return {enumOf(field.choices())};
    case FieldType::Hardware:
      return {enumOf(hardwareSpellings())};

    case FieldType::TextList:
    case FieldType::PathList:
    case FieldType::CountList:
      return {listOf(anyScalar()), ofType("string")};
    case FieldType::SectionList:
      return {listOf(sectionSchema(field.children()))};
    case FieldType::HostList:
      return {listOf(anyOf({sectionSchema(field.children()), ofType("string")})), ofType("string")};

    case FieldType::Section:
    case FieldType::RoleSection:
      return {sectionSchema(field.children())};
    case FieldType::ModelSection:
      return {sectionSchema(field.children()),
              enumOf(findField(field.children(), "id")->choices())};
    case FieldType::SectionOrOff:
      return {sectionSchema(field.children()), ofType("boolean")};

    case FieldType::Env:
      return {mapOf(anyOf({anyScalar(), extensionSchema(), fromEnvSchema(), fromSecretSchema()}))};
    case FieldType::Options:
      return {mapOf(optionSchema())};
    case FieldType::Mounts:
      return {mapOf(anyScalar()), listOf(ofType("string"))};
    case FieldType::TextMap:
      return {mapOf(anyScalar())};
    case FieldType::Patch:
      return {mapOf(anyOf({ofType("object"), ofType("null")}))};
  }
  return {};
}

Node propertySchema(const Field& field) {
  std::vector<Node> forms = schemasOf(field);
  forms.push_back(ofType("null"));
  return Node::object(
      {{"description", field.meaning.text()}, {"anyOf", Node::array(std::move(forms))}});
}

Node sectionSchema(Fields fields) {
  Node properties = Node::object();
  for (const Field& field : fields) {
    properties.set(field.name, propertySchema(field));
  }
  return mapWithOnly(std::move(properties));
}

// The reference page.

/// "integer 1–16". A bound that no real value comes near is left out.
std::string withRange(std::string_view noun, const Range& range) {
  constexpr double kPracticallyUnbounded = 1e6;
  if (range.most() >= kPracticallyUnbounded) {
    return std::string(noun);
  }
  return formatted("{} {:g}–{:g}", noun, range.least(), range.most());
}

std::string wordsForForm(ValueForm form) {
  if (form == ValueForm::Scalar) {
    return "text";
  }
  return form == ValueForm::List ? "list" : "map";
}

std::string wordsForValues(const Field& field) {
  switch (field.type) {
    case FieldType::Integer:
    case FieldType::CountByNodes:
      return withRange("integer", field.range.value());
    case FieldType::Number:
      return withRange("number", field.range.value());
    case FieldType::Tokens:
      return "tokens";
    case FieldType::Boolean:
      return "true, false";
    case FieldType::Choice:
      return join(field.choices(), ", ");
    case FieldType::Hardware:
      return join(hardwareSpellings(), ", ");
    case FieldType::HostPath:
      return "absolute path";
    case FieldType::LocalPath:
      return "file";
    case FieldType::PathList:
      return "files";
    default:
      return wordsForForm(formOf(field.type));
  }
}

std::string referenceTable(std::string_view title, Fields fields) {
  std::string text = formatted("\n## {}\n\n| Key | Value | Meaning |\n|---|---|---|\n", title);
  for (const Field& field : fields) {
    text +=
        formatted("| `{}` | {} | {} |\n", field.name, wordsForValues(field), field.meaning.text());
  }
  return text;
}

}  // namespace

Node specSchema() {
  Node schema = Node::object(
      {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "moeconf spec"}});
  merge(schema, sectionSchema(specFields()));
  schema.set("patternProperties", Node::object({{"^(x-|\\$schema$)", true}}));
  return schema;
}

std::string specReference() {
  std::string page =
      "# Spec keys\n\n"
      "Generated by `moeconf schema --format markdown`. "
      "[spec.md](spec.md) explains how the keys work together.\n";
  page += referenceTable("Top level", specFields());
  page += referenceTable("In `prefill`, `decode` and `mixed`", roleFields());

  for (const Field& field : specFields()) {
    if (field.hasChildren() && field.type != FieldType::RoleSection) {
      page += referenceTable(formatted("In `{}`", field.name), field.children());
    }
  }
  return page;
}

}  // namespace moeconf
