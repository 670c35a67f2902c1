#include "app/command.hpp"
#include "app/live/operator_words.hpp"
#include "app/live/status_json.hpp"
#include "app/shell/live_process.hpp"
#include "messages/validate.hpp"

namespace flotilla {
namespace {

void print_status(const pb::Status& status) {
  fmt::print("Mission {} is {} at {:.0f} s (time scale {:g}), with {} samples, planned by {}\n",
             status.mission_id(), spelled(pb::Stage_Name(status.stage())), status.time_s(),
             status.time_scale(), status.samples(), status.planner());
  if (!status.storage_failure().empty())
    fmt::print("The store is failing: {}\n", status.storage_failure());
  constexpr const char* kRow = "{:<20} {:<10} {:>8} {:>10} {:>13} {:>9}  {}\n";
  fmt::print(kRow, "boat", "state", "samples", "sailed_m", "range_left_m", "silent_s", "trouble");
  for (const pb::Status::Boat& boat : status.boats()) {
    const pb::Report& report = boat.report();
    fmt::print(kRow, boat.name(), boat.state(), boat.samples(), std::lround(report.travelled_m()),
               std::max(0L, std::lround(report.range_left_m())), std::lround(boat.silent_s()),
               report.trouble());
  }
}

Result<> control(const Arguments& arguments) {
  const pb::Command command = FLOTILLA_TRY(parse_command(arguments.list("COMMAND")));
  const double timeout_s = FLOTILLA_TRY(arguments.number("--timeout-s", 5, 0.1, 3600));
  LiveProcess process;
  FLOTILLA_TRY(process.connect(arguments.text("--connect"), arguments.text("--key")));
  const Result<pb::Status> answer = process.console().command(command, timeout_s);
  if (const auto rejected = process.outcome()) FLOTILLA_TRY(*rejected);
  const pb::Status status = FLOTILLA_TRY(in_context(arguments.text("--connect"), answer));
  if (arguments.has("--json")) {
    fmt::print("{}\n", status_json(status));
  } else if (command.verb() == pb::Command::STATUS) {
    print_status(status);
  } else {
    fmt::print("Done. The mission is {}.\n", spelled(pb::Stage_Name(status.stage())));
  }
  return {};
}

const CommandRegistry::Add kCtl(
    {.name = "ctl",
     .summary = "Operate a live mission",
     .flags =
         {{"COMMAND", "WORDS",
           "status | hold | resume [BOAT] | recall [BOAT] | drop BOAT | finish | time-scale N |\n"
           "fault KIND [BOAT or coordinator] [for_s=S] [size=X] [launch=[LON,LAT]]",
           true, true},
          {"--connect", "URL", "The coordinator's --listen address", true},
          {"--key", "FILE", "An operator's key; needed beyond loopback"},
          {"--json", "", "Print the status as JSON"},
          {"--timeout-s", "S", "How long to wait for an answer (default 5)"}},
     .examples = "  flotilla ctl --connect tcp://127.0.0.1:7600 status\n"
                 "  flotilla ctl --connect tcp://127.0.0.1:7600 fault partition boat-2 for_s=300\n"
                 "  flotilla ctl --connect tcp://127.0.0.1:7600 fault join",
     .run = control});

}  // namespace
}  // namespace flotilla
