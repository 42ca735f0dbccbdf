#include "runtimes/vllm/relations.hpp"

#include "catalog/embedded.hpp"
#include "catalog/load_once.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kRelationsFolder = "runtimes/vllm/relations/";
constexpr std::string_view kProcessFile = "processes.txt";
constexpr std::string_view kTermMark = "term ";
constexpr std::string_view kIndent = "  ";
constexpr std::string_view kContinuation = "   ";

/// Removes the first lines of `text` as long as they have this indent, and returns them.
std::string_view takeIndented(std::string_view& text, std::string_view indent) {
  const std::string_view all = text;
  while (text.starts_with(indent)) {
    takeLine(text);
  }
  return all.substr(0, all.size() - text.size());
}

struct RelationFiles {
  std::vector<Relation> ofRoles;
  std::vector<Relation> ofProcesses;
  /// A term's subject is its name.
  std::vector<Relation> terms;

  void add(const EmbeddedFile& file) {
    std::vector<Relation>& rows = file.path.ends_with(kProcessFile) ? ofProcesses : ofRoles;
    for (std::string_view rest = file.text; !rest.empty();) {
      const std::string_view head = takeLine(rest);
      if (head.starts_with(kTermMark)) {
        terms.emplace_back(head.substr(kTermMark.size()), takeIndented(rest, kIndent));
      } else if (!head.empty() && !head.starts_with('#')) {
        rows.emplace_back(head, takeIndented(rest, kIndent));
      }
    }
  }
};

const RelationFiles& relationFiles() {
  static const RelationFiles kFiles = [] {
    RelationFiles files;
    for (const EmbeddedFile& file : embeddedFiles()) {
      if (file.path.starts_with(kRelationsFolder)) {
        files.add(file);
      }
    }
    return files;
  }();
  return kFiles;
}

}  // namespace

Relation::Relation(std::string_view head, std::string_view body)
    : subject_(takeWord(head)), head_(head), body_(body) {}

std::string_view Relation::line(std::string_view keyword) const {
  for (std::string_view rest = body_; !rest.empty();) {
    const std::string_view start = rest.substr(kIndent.size());
    takeLine(rest);
    takeIndented(rest, kContinuation);

    std::string_view text = start.substr(0, start.size() - rest.size());
    if (takeWord(text) == keyword) {
      return trim(text);
    }
  }
  return {};
}

const Expression& Relation::condition() const {
  static LoadOnce<Expression> parsed;

  const std::string_view text = line("when");
  return parsed.get(text, [&] { return parseExpression(text); });
}

std::span<const Relation> roleRelations() {
  return relationFiles().ofRoles;
}

std::span<const Relation> processRelations() {
  return relationFiles().ofProcesses;
}

const Expression* findTerm(std::string_view name) {
  static LoadOnce<std::optional<Expression>> parsed;

  const auto& expression = parsed.get(name, [&]() -> std::optional<Expression> {
    const std::vector<Relation>& terms = relationFiles().terms;
    const auto term = std::ranges::find(terms, name, &Relation::subject);
    return term == terms.end() ? std::nullopt : std::optional(parseExpression(term->line("is")));
  });
  return expression ? &*expression : nullptr;
}

std::vector<std::string_view> termNames() {
  std::vector<std::string_view> names;
  for (const Relation& term : relationFiles().terms) {
    names.push_back(term.subject());
  }
  return names;
}

}  // namespace moeconf::vllm
