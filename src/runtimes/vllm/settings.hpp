#pragma once

#include "document/findings.hpp"
#include "runtimes/vllm/expression.hpp"
#include "runtimes/vllm/setting.hpp"

namespace moeconf::vllm {

/// What a role's servers are started with, as the deployment's release reads it. It answers the
/// names and expressions of docs/option-tables.md. The deployment and the role must outlive it.
class Settings {
 public:
  /// `placement` holds the flags that place one process, if the settings are a process's.
  Settings(const Deployment& deployment, const Role& role, Node placement = {});

  const Deployment& deployment() const { return deployment_; }
  const Role& role() const { return role_; }
  const Release& release() const { return release_; }
  /// With those that the role holds as typed fields.
  const Node& flags() const { return flags_; }

  /// An option, a term or a fact. An unknown name is a fault of the build, and throws
  /// `std::logic_error`.
  Setting operator[](std::string_view name) const;
  /// A quick test of an option or a term. It may be true of one that the release does not read.
  bool mayBeGiven(std::string_view name) const;

  /// What one evaluation knows and learns.
  struct Scope {
    /// The value of `it`.
    Setting subject;
    /// The given values that were read.
    Suspects read;
  };
  Setting evaluate(const Expression& expression, Scope& scope) const;

 private:
  Setting named(std::string_view name, Scope& scope) const;
  Setting option(std::string_view name) const;
  const Node& written(std::string_view name) const;
  bool mayBeGiven(const Expression& expression) const;

  const Deployment& deployment_;
  const Role& role_;
  Release release_;
  Node flags_;
};

/// Whether the name is an option, a term or a fact.
bool isSettingName(std::string_view name);

}  // namespace moeconf::vllm
