#include "cli/session.hpp"

#include "cli/console.hpp"
#include "pipeline/report.hpp"
#include "pipeline/site_presets.hpp"

namespace moeconf::cli {
namespace {

/// `5e9`, `5,000,000,000` or `5B`.
std::optional<double> parseAmount(std::string_view text) {
  constexpr std::string_view kSuffixes = "kmbgt";
  constexpr std::array kScales{1e3, 1e6, 1e9, 1e9, 1e12};
  const std::size_t suffix = kSuffixes.find(lower(text).back());
  if (suffix != std::string_view::npos) {
    text.remove_suffix(1);
  }
  const auto whole = parseInteger(text);
  const auto number = whole ? static_cast<double>(*whole) : parseNumber(text);
  return number && suffix != std::string_view::npos ? *number * kScales.at(suffix) : number;
}

}  // namespace

const Host& hostNamed(const Deployment& deployment, const std::string& name) {
  Strings names;
  for (const Host& host : deployment.hosts) {
    if (host.name == name || host.address.is(name)) {
      return host;
    }
    names.push_back(host.name);
  }
  throw Failure(
      formatted("the deployment has no host {}; {}", inQuotes(name),
                names.empty() ? "the spec names none" : "it has " + listed(names, "and")));
}

bool Session::start() {
  for (const std::string& path : arguments.values("--presets")) {
    addSitePresets(presets_, path, reader_, findings);
  }
  return !findings.failed();
}

Request Session::request() const {
  Request request{.paths = arguments.operands, .overlays = arguments.values("--overlay")};
  for (const auto& group : {specFlags(), workloadFlags()}) {
    for (const Flag& flag : group) {
      if (!flag.specKey.empty() && arguments.has(flag.name)) {
        request.settings.push_back(
            {std::string(flag.name), std::string(flag.specKey), arguments.value(flag.name)});
      }
    }
  }
  for (const std::string& assignment : arguments.values("--set")) {
    request.settings.push_back(parseSetting(assignment));
  }
  if (arguments.has("--ignore")) {
    request.settings.push_back({.flag = "--ignore",
                                .path = "ignore",
                                .value = join(arguments.values("--ignore"), ","),
                                .appends = true});
  }
  for (const std::string& assignment : arguments.values("--var")) {
    const std::size_t start = assignment.starts_with('$') ? 1 : 0;
    const std::size_t equals = assignment.find('=');
    request.variables[assignment.substr(start, equals - start)] = assignment.substr(equals + 1);
  }
  return request;
}

Node Session::loadSpec(const std::string& path, Findings& into) const {
  Request flags = request();
  SpecInput input{nullptr, std::move(flags.overlays), std::move(flags.settings)};
  if (!path.empty()) {
    Findings flaws;
    const Input identified = identify({path, "", true}, {}, reader_, flaws);
    if (identified.engineFile) {
      into.add("unknown-file", {Origin::named(path, Standing::Written)},
               "this is an engine's file, not a spec")
          .help("moeconf import turns it into one");
    } else if (!identified.spec) {
      into.adopt(std::move(flaws));
    }
    input.source = identified.spec;
    if (!input.source) {
      return {};
    }
  }
  return loadSpecFor(input, reader_, into);
}

Volume Session::volume() const {
  constexpr double kMostTokens = 1e18;
  Volume volume;
  if (arguments.has("--tokens")) {
    volume.tokens = parseAmount(arguments.value("--tokens"));
    if (!(volume.tokens > 0 && volume.tokens <= kMostTokens)) {
      throw Failure("--tokens takes an amount above 0, such as 5e9 or 5B");
    }
  }
  const std::string share = arguments.value("--utilization", "1");
  volume.utilization = share.ends_with('%')
                           ? parseNumber(share.substr(0, share.size() - 1)).value_or(0) / 100
                           : parseNumber(share).value_or(0);
  if (volume.utilization < 1e-6 || volume.utilization > 1) {
    throw Failure("--utilization takes a share above 0 and up to 1, such as 0.6 or 60%");
  }
  return volume;
}

Exit Session::statusOf(const std::vector<Diagnostic>& diagnostics) {
  if (std::ranges::count(diagnostics, "unreadable-file", &Diagnostic::rule) > 0) {
    return Exit::UsageOrFile;
  }
  return summarise(diagnostics).errors > 0 ? Exit::InputErrors : Exit::Fine;
}

Exit Session::report(const std::vector<Diagnostic>& diagnostics) {
  if (diagnostics.empty()) {
    return Exit::Fine;
  }
  const Summary summary = summarise(diagnostics);
  const bool worthCounting = summary.waived > 0 || summary.errors + summary.warnings > 1;
  printMessage(textReport(diagnostics, usesColour(Stream::Messages)) +
               (worthCounting ? summaryText(summary) + "\n" : ""));
  return statusOf(diagnostics);
}

}  // namespace moeconf::cli
