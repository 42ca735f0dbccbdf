#include "runtimes/vllm/options.hpp"

#include <stdexcept>

#include "catalog/catalog.hpp"

namespace moeconf::vllm {

const OptionTable& optionTable() {
  static const OptionTable kTable(builtInText("runtimes/vllm/options.txt"));
  return kTable;
}

OptionType typeNamed(std::string_view word) {
  if (const auto type = enumNamed<OptionType>(word)) {
    return *type;
  }
  throw std::logic_error(formatted("vLLM's table of options has the unknown type {}", word));
}

Release releaseOf(const Deployment& deployment) {
  const RuntimeTraits& runtime = deployment.runtime();
  const std::optional<Version> named = deployment.version();

  if (!named) {
    return {Release::Kind::Unnamed, parseVersion(runtime.defaultVersion).value()};
  }
  if (*named < kFirstInTable) {
    return {Release::Kind::Older, kFirstInTable};
  }
  if (*named > runtime.releases.newest && *named != kMainBranch) {
    return {Release::Kind::Newer, kMainBranch};
  }
  return {Release::Kind::InTable, *named};
}

std::vector<Version> releasesInTable(const RuntimeTraits& runtime) {
  std::vector<Version> releases;
  for (Version each = kFirstInTable; each <= runtime.releases.newest; ++each.minorNumber) {
    releases.push_back(each);
  }
  releases.push_back(kMainBranch);
  return releases;
}

const OptionRow* rowAt(std::string_view name, Version release) {
  for (const OptionRow& row : optionTable().named(name)) {
    if (row.releases().has(release) != Presence::Absent) {
      return &row;
    }
  }
  return nullptr;
}

const OptionRow* rowFor(std::string_view name, const Release& release) {
  const OptionRow* row = rowAt(name, release.judgedAs);
  if (row != nullptr || release.kind != Release::Kind::Unnamed) {
    return row;
  }

  const OptionRow* newest = newestRow(name);
  const bool cameLater = newest != nullptr && newest->releases().first() > release.judgedAs;
  return cameLater ? newest : nullptr;
}

bool isReadBy(std::string_view name, const Release& release) {
  const OptionRow* row = rowFor(name, release);
  return row != nullptr && isRead(*row);
}

const OptionRow* newestRow(std::string_view name) {
  const OptionRows rows = optionTable().named(name);
  if (rows.size() <= 1) {
    return rows.empty() ? nullptr : rows.data();
  }

  const auto recency = [](const OptionRow& row) {
    return std::pair(isRead(row), row.releases().last().value_or(kMainBranch));
  };
  return &*std::ranges::max_element(rows, {}, recency);
}

std::string flagName(std::string_view flag) {
  return std::string("--").append(flag);
}

std::string variableName(std::string_view variable) {
  return std::string("$").append(variable);
}

std::string_view spokenName(std::string_view name) {
  for (const std::string_view prefix :
       {"$", "--additional-config.", "connector.kv_connector_extra_config.", "connector."}) {
    if (name.starts_with(prefix)) {
      return name.substr(prefix.size());
    }
  }
  return name;
}

}  // namespace moeconf::vllm
