#include "app/live/status_json.hpp"

#include <nlohmann/json.hpp>

#include "messages/names.hpp"
#include "messages/validate.hpp"

namespace flotilla {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const pb::Status::Latency& latency) {
  return {{"count", latency.count()}, {"median_s", latency.median_s()}, {"p99_s", latency.p99_s()}};
}

Json json_of(const pb::Status::Boat& boat) {
  const pb::Report& report = boat.report();
  return {{"name", boat.name()},
          {"state", name_of(boat.state())},
          {"x_m", report.position().x()},
          {"y_m", report.position().y()},
          {"range_left_m", report.range_left_m()},
          {"travelled_m", report.travelled_m()},
          {"samples", boat.samples()},
          {"silent_s", boat.silent_s()},
          {"holds_water", boat.holds_water()},
          {"real", report.real()},
          {"trouble", report.trouble()}};
}

}  // namespace

std::string status_json(const pb::Status& status) {
  Json json = {{"mission", status.mission_id()},
               {"stage", name_of(status.stage())},
               {"planner", status.planner()},
               {"time_s", status.time_s()},
               {"time_scale", status.time_scale()},
               {"epoch", status.epoch()},
               {"samples", status.samples()},
               {"losses", status.losses()},
               {"decision_latency", json_of(status.decision())},
               {"heartbeat_latency", json_of(status.heartbeat())},
               {"entries_awaiting_disk", status.entries_awaiting_disk()},
               {"boats_awaiting_plan", status.boats_awaiting_plan()},
               {"storage_failure", status.storage_failure()},
               {"boats", Json::array()}};
  if (!status.note().empty()) json["note"] = status.note();
  for (const auto& boat : status.boats()) json["boats"].push_back(json_of(boat));
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace flotilla
