#include "spec/field.hpp"

#include "catalog/catalog.hpp"

namespace moeconf {

ValueForm formOf(FieldType type) {
  switch (type) {
    case FieldType::Line:
    case FieldType::HostPath:
    case FieldType::LocalPath:
    case FieldType::Integer:
    case FieldType::Tokens:
    case FieldType::CountByNodes:
    case FieldType::Number:
    case FieldType::Boolean:
    case FieldType::Choice:
    case FieldType::Hardware:
    case FieldType::Version:
      return ValueForm::Scalar;

    case FieldType::TextList:
    case FieldType::PathList:
    case FieldType::CountList:
    case FieldType::SectionList:
    case FieldType::HostList:
      return ValueForm::List;

    case FieldType::Section:
    case FieldType::RoleSection:
    case FieldType::ModelSection:
    case FieldType::SectionOrOff:
    case FieldType::Env:
    case FieldType::Options:
    case FieldType::Mounts:
    case FieldType::TextMap:
    case FieldType::Patch:
      break;
  }
  return ValueForm::Map;
}

std::string_view Meaning::text() const {
  return builtIn(kMeaningsFile)[table][key].text();
}

const Field* findField(Fields fields, std::string_view key) {
  // Most files use the table's own spelling, which needs no folding.
  if (const auto exact = std::ranges::find(fields, key, &Field::name); exact != fields.end()) {
    return &*exact;
  }

  const std::string wanted = folded(key);
  for (const Field& field : fields) {
    if (folded(field.name) == wanted) {
      return &field;
    }
  }
  return nullptr;
}

Strings fieldNames(Fields fields) {
  Strings names;
  for (const Field& field : fields) {
    names.emplace_back(field.name);
  }
  return names;
}

}  // namespace moeconf
