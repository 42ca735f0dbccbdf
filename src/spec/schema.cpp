#include "spec/schema.hpp"

#include "catalog/hardware_catalog.hpp"
#include "spec/fields.hpp"

namespace moeconf {
namespace {

Node texts(const Strings& items) {
  return Node::array({items.begin(), items.end()});
}
Node typed(std::string_view type) {
  return Node::object({{"type", type}});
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
Node scalar() {
  return Node::object({{"type", texts({"string", "number", "boolean", "null"})}});
}

Node ranged(const Field& field) {
  if (field.type == FieldType::Number) {
    return Node::object({{"type", "number"}, {"minimum", field.least}, {"maximum", field.most}});
  }
  return Node::object({{"type", "integer"},
                       {"minimum", static_cast<Int>(field.least)},
                       {"maximum", static_cast<Int>(field.most)}});
}

Strings hardwareSpellings() {
  Strings names = hardwareNames();
  std::ranges::copy(hardwareAliases(), std::back_inserter(names));
  return names;
}

Node sectionSchema(Fields fields);

std::vector<Node> formsOf(const Field& field) {
  switch (field.type) {
    case FieldType::Integer:
    case FieldType::CountByNodes:
    case FieldType::Number:
      return {ranged(field)};
    case FieldType::Tokens:
      return {ranged(field),
              Node::object({{"type", "string"}, {"pattern", "^[0-9][0-9_,.]*[kK]?$"}})};
    case FieldType::Boolean:
      return {typed("boolean")};
    case FieldType::Choice:
      return {Node::object({{"enum", texts(field.choices())}})};
    case FieldType::Hardware:
      return {Node::object({{"enum", texts(hardwareSpellings())}})};
    case FieldType::HostPath:
      return {Node::object({{"type", "string"}, {"pattern", "^/"}})};
    case FieldType::TextList:
    case FieldType::PathList:
    case FieldType::CountList:
      return {listOf(scalar()), typed("string")};
    case FieldType::Section:
      if (field.name == "model") {
        return {sectionSchema(field.children()), formsOf(field.children().front()).front()};
      }
      return {sectionSchema(field.children())};
    case FieldType::SectionOrOff:
      return {sectionSchema(field.children()), typed("boolean")};
    case FieldType::SectionList:
      return {listOf(anyOf({sectionSchema(field.children()), typed("string")})), typed("string")};
    case FieldType::Env:
      return {mapOf(scalar())};
    case FieldType::Options:
      return {typed("object")};
    case FieldType::Mounts:
      return {mapOf(scalar()), listOf(typed("string"))};
    case FieldType::Patch:
      return {mapOf(anyOf({typed("object"), typed("null")}))};
    default:
      return {typed("string"), typed("number")};
  }
}

Node sectionSchema(Fields fields) {
  Node properties = Node::object();
  for (const Field& field : fields) {
    std::vector<Node> forms = formsOf(field);
    forms.push_back(typed("null"));
    Node property = Node::object({{"description", field.meaning}});
    merge(property, anyOf(std::move(forms)));
    properties.set(field.name, std::move(property));
  }
  return Node::object(
      {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}});
}

std::string valuesOf(const Field& field) {
  constexpr double kAsGoodAsUnbounded = 1e6;
  const std::string range =
      field.most >= kAsGoodAsUnbounded ? "" : formatted(" {:g}–{:g}", field.least, field.most);
  switch (field.type) {
    case FieldType::Integer:
    case FieldType::CountByNodes:
      return "integer" + range;
    case FieldType::Number:
      return "number" + range;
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
    case FieldType::TextList:
    case FieldType::CountList:
    case FieldType::SectionList:
      return "list";
    default:
      return field.type >= FieldType::Section ? "map" : "text";
  }
}

void appendTable(std::string& page, const std::string& title, Fields fields) {
  page += formatted("\n## {}\n\n| Key | Value | Meaning |\n|---|---|---|\n", title);
  for (const Field& field : fields) {
    page += formatted("| `{}` | {} | {} |\n", field.name, valuesOf(field), field.meaning);
  }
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
      "# Spec keys\n\nGenerated by `moeconf schema --format markdown`. [spec.md](spec.md) explains "
      "how the "
      "keys work together.\n";
  appendTable(page, "Top level", specFields());
  appendTable(page, "In `prefill`, `decode` and `mixed`", roleFields());
  for (const Field& field : specFields()) {
    if (field.children == nullptr || field.children().data() == roleFields().data()) {
      continue;
    }
    appendTable(page, formatted("In `{}`", field.name), field.children());
  }
  return page;
}

}  // namespace moeconf
