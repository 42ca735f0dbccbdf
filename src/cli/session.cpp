#include "cli/session.hpp"

#include "cli/console.hpp"
#include "pipeline/inputs.hpp"
#include "pipeline/report.hpp"
#include "pipeline/site_presets.hpp"

namespace moeconf::cli {

bool Session::loadSitePresets() {
  for (const std::string& path : arguments.values(kPresetsFlag)) {
    addSitePresets(presets_, path, reader_, findings);
  }
  return !findings.failed();
}

Node Session::loadSpec(const std::optional<std::string>& path, Findings& into) const {
  Request request = requestOf(arguments);
  SpecInput input{.overlays = std::move(request.overlays), .settings = std::move(request.settings)};

  if (path) {
    input.source = readSpecFile(*path, reader_, into);
    if (!input.source) {
      return {};
    }
  }
  return loadSpecFor(input, reader_, into);
}

Exit Session::report() const {
  return reportFindings(findings.diagnostics());
}

Exit exitStatusOf(const std::vector<Diagnostic>& diagnostics) {
  if (std::ranges::count(diagnostics, "unreadable-file", &Diagnostic::rule) > 0) {
    return Exit::UsageOrFile;
  }
  if (summarise(diagnostics).errors > 0) {
    return Exit::InputErrors;
  }
  return Exit::Fine;
}

Exit reportFindings(const std::vector<Diagnostic>& diagnostics) {
  if (diagnostics.empty()) {
    return Exit::Fine;
  }

  std::string text = textReport(diagnostics, usesColour(Stream::Messages));
  const Summary summary = summarise(diagnostics);
  const bool needsSummary = summary.waived > 0 || summary.errors + summary.warnings > 1;
  if (needsSummary) {
    text += summaryText(summary) + "\n";
  }

  printMessage(text);
  return exitStatusOf(diagnostics);
}

void failOnUnknownHost(const std::string& name, const Strings& known) {
  const std::string problem = formatted("the deployment has no host {}", inQuotes(name));
  if (known.empty()) {
    throw Failure(problem + "; the spec names none");
  }
  throw Failure(formatted("{}; it has {}", problem, listed(known, "and")));
}

std::size_t hostIndex(const Deployment& deployment, const std::string& name) {
  Strings names;
  for (std::size_t index = 0; index < deployment.hosts.size(); ++index) {
    const Host& host = deployment.hosts[index];
    if (host.name == name || host.address.is(name)) {
      return index;
    }
    names.push_back(host.name);
  }
  failOnUnknownHost(name, names);
}

}  // namespace moeconf::cli
