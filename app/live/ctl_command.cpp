#include <fmt/format.h>
#include <fnmatch.h>

#include <cstring>

#include "app/command.hpp"
#include "app/config/lake_conditions.hpp"
#include "app/live/parse_command.hpp"
#include "app/live/status_json.hpp"
#include "app/shell/live_process.hpp"
#include "messages/mission/faults.hpp"
#include "messages/record/names.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

/// Such as "198 working, 2 lost".
std::string tally_of_states(const pb::Status& status) {
  std::map<std::string, int> counts;
  for (const pb::Status::Boat& boat : status.boats()) ++counts[name_of(boat.state())];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts) parts.push_back(fmt::format("{} {}", count, state));
  return counts.empty() ? "none has joined" : fmt::to_string(fmt::join(parts, ", "));
}

void print_zones(const pb::Status& status) {
  for (const pb::Zones::Zone& zone : status.zones().zones()) {
    zone.has_weight() ? fmt::print("Priority area: {} (weight {:g})\n", zone.name(), zone.weight())
                      : fmt::print("Keep-out zone: {}\n", zone.name());
  }
  std::vector<std::string> unaware;
  for (const pb::Status::Boat& boat : status.boats()) {
    if (boat.lacks_zones()) unaware.push_back(boat.name());
  }
  if (!unaware.empty())
    fmt::print("Yet to hear of the latest keep-out zones: {}\n", fmt::join(unaware, ", "));
}

void print_faults(const pb::Status& status) {
  for (const pb::Fault& fault : status.faults()) {
    fmt::print("Fault: {} on {}, {}\n", fault_name(fault.kind()),
               fault.target().empty() ? "every boat" : fault.target(),
               fault.has_for_s()
                   ? fmt::format("{:.0f} s left", std::max(end_of(fault) - status.time_s(), 0.0))
                   : "until it is healed");
  }
}

void print_status(pb::Status status) {
  std::ranges::sort(*status.mutable_boats(), [](const auto& one, const auto& other) {
    return strverscmp(one.name().c_str(), other.name().c_str()) < 0;
  });
  fmt::print("Mission {} is {} at {:.0f} s (time scale {:g}), with {} samples, planned by {}\n",
             status.mission_id(), name_of(status.stage()), status.time_s(), status.time_scale(),
             status.samples(), status.planner());
  if (!status.storage_failure().empty())
    fmt::print("The store is failing: {}\n", status.storage_failure());
  constexpr const char* kRow = "{:<20} {:<10} {:>8} {:>10} {:>13} {:>9}  {}\n";
  fmt::print(kRow, "boat", "state", "samples", "sailed_m", "range_left_m", "silent_s", "trouble");
  for (const pb::Status::Boat& boat : status.boats()) {
    const pb::Report& report = boat.report();
    fmt::print(kRow, boat.name(), name_of(boat.state()), boat.samples(),
               std::lround(report.travelled_m()), std::max(0L, std::lround(report.range_left_m())),
               std::lround(boat.silent_s()), report.trouble());
  }
  fmt::print("Boats: {}\n", tally_of_states(status));
  print_zones(status);
  print_faults(status);
}

/// The boats that a shell pattern names. A boat's own name is never taken as a pattern.
Result<std::vector<std::string>> boats_matching(const std::string& pattern,
                                                const pb::Status& status) {
  constexpr std::size_t kMostMatched = 1000;  // Each costs a whole status in reply.
  std::vector<std::string> names;
  for (const pb::Status::Boat& boat : status.boats()) {
    if (boat.name() == pattern) return std::vector{pattern};
    if (fnmatch(pattern.c_str(), boat.name().c_str(), 0) == 0) names.push_back(boat.name());
  }
  if (names.empty()) return invalid("no boat's name matches '{}'", pattern);
  if (names.size() > kMostMatched)
    return invalid("'{}' matches {} boats; the limit is {}", pattern, names.size(), kMostMatched);
  return names;
}

/// A command for a pattern goes once for each boat that matches. The coordinator itself matches
/// those of faults.
Result<pb::Status> send(pb::Command command, RpcClient& rpc, double timeout_s) {
  const bool is_change = command.has_change();
  const std::string target = is_change ? command.change().boat() : command.boat();
  if (target.find_first_of("*?[") == std::string::npos || command.verb() == pb::Command::HEAL)
    return rpc.command(command, timeout_s);

  pb::Status status = FLOTILLA_TRY(rpc.command({}, timeout_s));
  const std::vector<std::string> names = FLOTILLA_TRY(boats_matching(target, status));
  std::vector<std::string> skipped;
  for (std::size_t done = 0; done < names.size(); ++done) {
    is_change ? command.mutable_change()->set_boat(names[done]) : command.set_boat(names[done]);
    Result<pb::Status> answer = rpc.command(command, timeout_s);
    // One boat that cannot obey must not keep the order from the rest.
    if (!answer && answer.error().kind == Error::Kind::kInvalid) {
      skipped.push_back(answer.error().message);
      continue;
    }
    status = FLOTILLA_TRY(
        in_context(fmt::format("after {} of {} boats", done, names.size()), std::move(answer)));
  }
  if (skipped.size() == names.size())
    return invalid("no boat that matches '{}' can do that: {}", target, skipped.front());
  for (const std::string& reason : skipped) fmt::print(stderr, "Skipped: {}\n", reason);
  fmt::print(stderr, "Boats that match '{}': {}\n", target, names.size());
  return status;
}

std::string command_help() {
  constexpr std::size_t kKindsALine = 6;
  std::string text =
      "status | hold [BOAT] | end-hold | recall [BOAT] | resume [BOAT] | drop BOAT |\n"
      "finish | time-scale N | goto BOAT LON LAT | planner NAME [OPTION=VALUE...] |\n"
      "keep-out NAME AREA | priority NAME AREA [weight=X] | lift NAME |\n"
      "fault KIND [BOAT... or coordinator] [for_s=S] [size=X] [share=X] |\n"
      "fault join [NAME] [launch=[LON,LAT]] | heal [BOAT...] [kind=KIND]\n"
      "AREA is a FILE, LON LAT radius_m=M, or the LON LAT of each corner.\n"
      "BOAT may be a pattern, such as 'north-*'. A fault with none strikes all\n"
      "boats, and one with no for_s lasts until it is healed. KIND is one of:";
  std::size_t listed = 0;
  for (const FaultKind& kind : fault_kinds()) {
    if (!kind.is_live()) continue;
    text += (listed++ % kKindsALine == 0 ? "\n" : " ") + fault_name(kind.kind);
  }
  return text;
}

Result<> control(const Arguments& arguments) {
  pb::Command command = FLOTILLA_TRY(parse_command(arguments.list("COMMAND")));
  if (command.has_change()) FLOTILLA_TRY(read_zone_file(*command.mutable_change()));
  const double timeout_s = FLOTILLA_TRY(arguments.number("--timeout-s", 5, 0.1, 3600));
  LiveProcess process(catch_interrupts());
  FLOTILLA_TRY(process.connect(arguments.text("--connect"), arguments.text("--key")));
  const Result<pb::Status> answer = send(command, process.rpc(), timeout_s);
  if (const auto rejected = process.outcome()) FLOTILLA_TRY(*rejected);
  const pb::Status status = FLOTILLA_TRY(in_context(arguments.text("--connect"), answer));
  if (arguments.has("--json")) {
    fmt::print("{}\n", status_json(status));
  } else if (command.verb() == pb::Command::STATUS) {
    print_status(status);
  } else {
    fmt::print("{} The mission is {}.\n", status.note().empty() ? "Done." : status.note(),
               name_of(status.stage()));
  }
  return {};
}

const CommandRegistry::Add kCtl(
    {.name = "ctl",
     .summary = "Operate a live mission",
     .flags = {{"COMMAND", "WORDS", command_help(), true, true},
               {"--connect", "URL", "The coordinator's --listen address; with a standby, URL,URL",
                true},
               {"--key", "FILE", "An operator's key; needed beyond loopback"},
               {"--json", "", "Print the status as JSON"},
               {"--timeout-s", "S", "How long to wait for an answer (default 5)"}},
     .examples = "  flotilla ctl --connect tcp://127.0.0.1:7600 status\n"
                 "  flotilla ctl --connect tcp://127.0.0.1:7600 fault partition boat-2 for_s=300\n"
                 "  flotilla ctl --connect tcp://127.0.0.1:7600 fault crash 'north-*' for_s=60\n"
                 "  flotilla ctl --connect tcp://127.0.0.1:7600 fault join",
     .run = control});

}  // namespace
}  // namespace flotilla
