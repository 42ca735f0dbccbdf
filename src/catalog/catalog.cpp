#include "catalog/catalog.hpp"

#include <stdexcept>

#include "catalog/embedded.hpp"
#include "catalog/load_once.hpp"
#include "document/yaml.hpp"

namespace moeconf {
namespace {

Node parseBuiltIn(std::string_view path) {
  const auto source =
      std::make_shared<Source>(std::string(path), std::string(builtInText(path)), Storage{});
  Findings findings;
  Node tree = parseDocument(source, findings);
  if (findings.failed()) {
    const Diagnostic first = findings.diagnostics().front();
    throw std::logic_error(formatted("configs/{}:{}: {}", path, first.line, first.message));
  }

  tree.visit([](Node& node) { node.origin = Origin::engineDefault(); });
  return tree;
}

}  // namespace

bool isBuiltIn(std::string_view path) {
  return std::ranges::count(embeddedFiles(), path, &EmbeddedFile::path) > 0;
}

std::string_view builtInText(std::string_view path) {
  const auto files = embeddedFiles();
  const auto found = std::ranges::find(files, path, &EmbeddedFile::path);
  if (found == files.end()) {
    throw std::logic_error(formatted("configs/{} is not built in", path));
  }
  return found->text;
}

const Node& builtIn(std::string_view path) {
  static LoadOnce<Node> files;
  return files.get(path, [&] { return parseBuiltIn(path); });
}

Node inheritedEntry(const Node& table, std::string_view name) {
  const Node& entry = table[name];
  if (!entry["like"].present()) {
    return entry;
  }

  Node result = inheritedEntry(table, entry["like"].text());
  merge(result, entry);
  return result;
}

}  // namespace moeconf
