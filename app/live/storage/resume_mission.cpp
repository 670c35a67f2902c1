#include "app/live/storage/resume_mission.hpp"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "actors/coordinator/planning/planning_setup.hpp"
#include "app/config/lake_conditions.hpp"
#include "drivers/storage/files.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/mission/planner_command.hpp"

namespace flotilla {
namespace {

using google::protobuf::util::MessageDifferencer;

std::string differences(const pb::Mission& asked, const pb::Mission& stored) {
  std::string text;
  {
    MessageDifferencer differencer;  // It writes as it is destroyed.
    differencer.set_scope(MessageDifferencer::PARTIAL);
    differencer.ReportDifferencesToString(&text);
    differencer.Compare(asked, stored);
  }
  return text;
}

}  // namespace

Result<Scenario> stored_scenario(const pb::MissionSpec& spec, const std::string& place,
                                 pb::Mission asked) {
  for (auto& parameter : *asked.mutable_parameters())
    parameter.set_name(safe_file_name(parameter.name()));
  FLOTILLA_TRY(expand_groups(asked));
  for (pb::Change& change : *asked.mutable_changes()) FLOTILLA_TRY(read_zone_file(change));
  std::ranges::stable_sort(*asked.mutable_changes(), {}, &pb::Change::at_s);
  const std::optional<std::string> command = take_planner_command(asked);
  Scenario scenario = FLOTILLA_TRY(from_mission_spec(spec));
  if (const std::string found = differences(asked, scenario.mission); !found.empty()) {
    return invalid(
        "{} holds a mission with other settings. Leave these out to resume it, or choose another "
        "--out (asked -> stored):\n{}",
        place, found);
  }
  if (command) set_planner_command(*command, scenario.mission);
  FLOTILLA_TRY(in_context("to resume " + place, PlanningSession::open(planning_setup(scenario))));
  return scenario;
}

}  // namespace flotilla
