#include "app/live/status_json.hpp"

#include <nlohmann/json.hpp>

#include "messages/mission/faults.hpp"
#include "messages/record/names.hpp"
#include "messages/wire/validate.hpp"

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
          {"unheard", boat.unheard()},
          {"holds_water", boat.holds_water()},
          {"real", report.real()},
          {"ashore", report.ashore()},
          {"recharging", report.recharging()},
          {"lacks_zones", boat.lacks_zones()},
          {"bytes_sent", boat.link().bytes_from_boat() + boat.link().bytes_to_boat()},
          {"out_of_contact_s", boat.link().out_of_contact_s()},
          {"trouble", report.trouble()}};
}

Json json_of(const pb::Zones::Zone& zone) {
  Json json = {{"name", zone.name()}, {"kind", zone.has_weight() ? "priority" : "keep-out"}};
  if (zone.has_weight()) json["weight"] = zone.weight();
  return json;
}

Json json_of(const pb::Fault& fault, double time_s) {
  return {{"kind", fault_name(fault.kind())},
          {"target", fault.target()},
          {"size", size_of(fault)},
          {"left_s", fault.has_for_s() ? Json(std::max(end_of(fault) - time_s, 0.0)) : Json()}};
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
               {"zones", Json::array()},
               {"faults", Json::array()},
               {"boats", Json::array()}};
  for (const auto& zone : status.zones().zones()) json["zones"].push_back(json_of(zone));
  for (const auto& fault : status.faults())
    json["faults"].push_back(json_of(fault, status.time_s()));
  if (!status.note().empty()) json["note"] = status.note();
  for (const auto& boat : status.boats()) json["boats"].push_back(json_of(boat));
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace flotilla
