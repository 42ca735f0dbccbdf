#include "cli/console.hpp"
#include "cli/session.hpp"
#include "spec/schema.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kSchemaFormat = formatFlag("json|markdown");
constexpr std::array kSchemaFlags{kSchemaFormat};

Exit runSchema(Session& session) {
  if (session.arguments.format(kSchemaFormat) == Format::Markdown) {
    printData(specReference());
  } else {
    printTree(specSchema(), Format::Json);
  }
  return Exit::Fine;
}

}  // namespace

constexpr Command kSchemaCommand{
    .name = "schema",
    .summary = "Print the spec's JSON Schema",
    .example = "moeconf schema > moeconf.schema.json",
    .ownFlags = kSchemaFlags,
    .run = runSchema,
};

}  // namespace moeconf::cli
