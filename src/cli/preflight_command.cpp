#include "cli/local_machine.hpp"
#include "cli/report_output.hpp"
#include "cli/session.hpp"
#include "pipeline/preflight.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kThisHostFlag{
    .name = "--host", .value = "NAME", .help = "Which host this is, if its addresses do not tell"};
constexpr Flag kStillRunningFlag{.name = "--still-running",
                                 .value = "servers|proxy",
                                 .help = "This part has not been stopped, and may hold its ports",
                                 .repeats = true};
constexpr Flag kRootFlag{
    .name = "--root", .value = "DIR", .help = "The host's files lie below this folder"};
constexpr std::array kPreflightFlags{kThisHostFlag, kStillRunningFlag, kRootFlag,
                                     kReportFormat, kStrictFlag,       kVariableFlag};

ReportFrame frameOfPreflight(const PreflightReport& report) {
  const Node driver = report.driverVersion ? Node(*report.driverVersion) : Node();
  return {
      .subject = listed(report.hosts, "and"),
      .remark = driver.present() ? "; driver " + driver.text() : "",
      .fields = Node::object({{"hosts", Node::array({report.hosts.begin(), report.hosts.end()})},
                              {"driverVersion", orNull(driver)}})};
}

Exit preflightHost(Session& session) {
  const Arguments& arguments = session.arguments;
  const Strings running = arguments.values(kStillRunningFlag);
  const PreflightRequest request{
      .target = requestOf(arguments),
      .host = arguments.value(kThisHostFlag),
      .stillRunning = {.servers = holds(running, "servers"), .proxy = holds(running, "proxy")}};
  if (request.target.paths.empty() && request.target.settings.empty()) {
    throw Failure("preflight needs a spec, a rendered folder, or - for standard input");
  }

  const LocalMachine machine(arguments.value(kRootFlag).value_or(""));
  if (machine.look("/").kind != preflight::PathInfo::Kind::Folder) {
    throw Failure(formatted("{} must name a folder", kRootFlag.name));
  }

  const PreflightReport report = runPreflight(request, machine, session.workspace());
  if (report.knownHosts) {
    failOnUnknownHost(*request.host, *report.knownHosts);
  }
  return printReport(report.diagnostics, frameOfPreflight(report), arguments);
}

}  // namespace

constexpr Command kPreflightCommand{
    .name = "preflight",
    .summary = "On a host: check its devices, ports and weights before a launch",
    .operands = {.usage = "SPEC|DIR|FILE", .most = 1},
    .example = "moeconf preflight /srv/r1-prod --model deepseek-r1",
    .ownFlags = kPreflightFlags,
    .takesSpecFlags = true,
    .run = preflightHost,
};

}  // namespace moeconf::cli
