#include "app/web/live/metrics.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "messages/record/names.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla::web {
namespace {

/// The lines of one metric, by what follows its name: labels, a suffix or nothing.
using Series = std::map<std::string, double>;

std::string family(const char* name, const char* type, const char* help, const Series& series) {
  std::string text =
      fmt::format("# HELP flotilla_{0} {1}\n# TYPE flotilla_{0} {2}\n", name, help, type);
  for (const auto& [labels, value] : series) {
    text += fmt::format("flotilla_{}{} {}\n", name, labels,
                        std::isnan(value) ? "NaN" : fmt::format("{}", value));
  }
  return text;
}

std::string label(const char* name, const std::string& value) {
  return fmt::format("{{{}=\"{}\"}}", name, value);
}

Series summary(const pb::Status::Latency& latency) {
  const bool any = latency.count() > 0;
  return {{label("quantile", "0.5"), any ? latency.median_s() : NAN},
          {label("quantile", "0.99"), any ? latency.p99_s() : NAN},
          {"_sum", latency.sum_s()},
          {"_count", latency.count()}};
}

Series boats_by_state(const pb::Status& status) {
  Series boats;
  for (int state = 0; state < pb::BoatState::Kind_ARRAYSIZE; ++state)
    boats[label("state", name_of(static_cast<pb::BoatState::Kind>(state)))] = 0;
  for (const pb::Status::Boat& boat : status.boats())
    ++boats[label("state", name_of(boat.state()))];
  return boats;
}

Series stages(pb::Stage now) {
  Series series;
  for (const pb::Stage stage : {pb::RUNNING, pb::HELD, pb::FINISHING, pb::FINISHED})
    series[label("stage", name_of(stage))] = stage == now ? 1 : 0;
  return series;
}

}  // namespace

std::string metrics_text(const pb::Status& status) {
  return family("boats", "gauge", "Boats by state.", boats_by_state(status)) +
         family("stage", "gauge", "1 for the stage that the mission is at.",
                stages(status.stage())) +
         family("samples_total", "counter", "Samples received.", {{"", status.samples()}}) +
         family("boat_losses_total", "counter", "Times that a boat was declared lost.",
                {{"", status.losses()}}) +
         family("decision_latency_seconds", "summary", "From a boat's asking to its new order.",
                summary(status.decision())) +
         family("heartbeat_latency_seconds", "summary", "From a heartbeat's arrival to the reply.",
                summary(status.heartbeat())) +
         family("queue_depth", "gauge", "Entries awaiting the disk, and boats awaiting a plan.",
                {{label("queue", "disk"), status.entries_awaiting_disk()},
                 {label("queue", "plan"), status.boats_awaiting_plan()}}) +
         family("storage_failing", "gauge", "1 while mission.db refuses writes.",
                {{"", status.storage_failure().empty() ? 0 : 1}}) +
         family("mission_time_seconds", "gauge", "Time on the mission's clock.",
                {{"", status.time_s()}}) +
         family("time_scale", "gauge", "Mission seconds to a wall-clock second.",
                {{"", status.time_scale()}});
}

}  // namespace flotilla::web
