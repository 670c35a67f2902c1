#include "messages/convert/planner.hpp"

#include <cmath>
#include <utility>

#include "messages/convert/convert.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {
namespace {

using PointMessages = google::protobuf::RepeatedPtrField<pb::Point>;

constexpr std::uint32_t kPlannerProtocolVersion = 1;

void add_points(std::span<const Point> points, PointMessages& messages) {
  for (const Point point : points) *messages.Add() = to_message(point);
}

std::vector<Point> points_in(const PointMessages& messages) {
  std::vector<Point> points;
  points.reserve(messages.size());
  for (const pb::Point& point : messages) points.push_back(from_message(point));
  return points;
}

pb::PlannerSetup setup_of(const PlanRequest& request) {
  pb::PlannerSetup setup;
  setup.set_version(kPlannerProtocolVersion);
  write_polygons(request.water.spec().water, *setup.mutable_water());
  write_polygons(request.water.spec().keep_out, *setup.mutable_keep_out());
  setup.set_area_m2(request.water.area_m2());
  add_points(request.water.nodes(), *setup.mutable_nodes());
  setup.set_parameters(request.models.size());
  setup.set_must_return(request.goal.must_return);
  setup.set_stop_spacing_m(request.goal.stop_spacing_m);
  if (request.goal.threshold) setup.set_threshold(*request.goal.threshold);
  if (request.goal.duration_s) setup.set_duration_s(*request.goal.duration_s);
  return setup;
}

void write_boat(const BoatView& boat, pb::PlannerRequest::Boat& message) {
  message.set_name(boat.name);
  *message.mutable_position() = to_message(boat.position);
  *message.mutable_home() = to_message(boat.home);
  message.set_range_left_m(boat.range_left_m);
  message.set_speed_mps(boat.speed_mps);
  message.set_dwell_s(boat.dwell_s);
  message.set_sensors(boat.sensors);
  message.set_asking(boat.asking);
  *message.mutable_task() = to_message(boat.task);
  message.set_stops_made(boat.stops_made);
}

void write_sample(const Sample& sample, pb::PlannerRequest::Sample& message) {
  *message.mutable_position() = to_message(sample.position);
  message.set_time_s(sample.time_s);
  message.mutable_values()->Add(sample.values.begin(), sample.values.end());
  message.set_source(sample.source);
}

std::uint64_t gaps_in(const Sample& sample) {
  std::uint64_t gaps = 0;
  for (const double value : sample.values) gaps = gaps << 1 | (std::isnan(value) ? 1 : 0);
  return gaps;
}

Result<pb::PlannerAnswer> predict(const pb::PlannerQuery::Predict& query,
                                  const PlanRequest& request) {
  if (query.parameter() >= request.models.size()) {
    return failed("asked about parameter {}, but they run from 0 to {}", query.parameter(),
                  request.models.size() - 1);
  }
  const Model& model = request.models.model(query.parameter());
  const std::span now(&request.time_s, 1);
  const std::vector<Point> planned = points_in(query.planned());
  const auto conditioned = planned.empty() ? nullptr : model.conditioned_on({planned, now});
  const std::vector<Point> places = points_in(query.places());
  const auto [mean, sd] = (conditioned ? *conditioned : model).predict({places, now});
  pb::PlannerAnswer answer;
  answer.mutable_mean()->Add(mean.begin(), mean.end());
  answer.mutable_sd()->Add(sd.begin(), sd.end());
  answer.set_length_scale_m(model.summary().length_scale_m);
  return answer;
}

}  // namespace

pb::PlannerRequest RequestWriter::write(const PlanRequest& request, std::uint64_t seed) {
  pb::PlannerRequest message;
  if (!std::exchange(setup_sent_, true)) *message.mutable_setup() = setup_of(request);
  for (const BoatView& boat : request.boats) write_boat(boat, *message.add_boats());

  // A sample changes only when screening flags or clears one of its readings.
  std::size_t kept = 0;
  while (kept < gaps_sent_.size() && gaps_sent_[kept] == gaps_in(request.samples[kept])) ++kept;
  gaps_sent_.resize(kept);
  message.set_samples_kept(kept);
  for (const Sample& sample : request.samples.subspan(kept)) {
    write_sample(sample, *message.add_samples());
    gaps_sent_.push_back(gaps_in(sample));
  }
  message.set_memory(request.memory);
  message.set_time_s(request.time_s);
  add_points(request.sites, *message.mutable_sites());
  if (request.stops_left) message.set_stops_left(*request.stops_left);
  message.set_seed(seed);
  return message;
}

Result<pb::PlannerAnswer> answer_query(const pb::PlannerQuery& query, const PlanRequest& request) {
  if (query.has_predict()) return predict(query.predict(), request);
  const WaterMap& water = request.water;
  pb::PlannerAnswer answer;
  if (query.has_route()) {
    const auto way =
        water.route(from_message(query.route().start()), from_message(query.route().end()));
    if (way) add_points(*way, *answer.mutable_route());
  } else if (query.has_navigable()) {
    for (const Point place : points_in(query.navigable().places())) {
      answer.add_navigable(water.is_navigable(place));
    }
  } else if (query.has_partition()) {
    std::vector<Point> seeds;
    seeds.reserve(request.boats.size());
    for (const BoatView& boat : request.boats) seeds.push_back(boat.position);
    for (const int owner : water.node_owners(seeds)) answer.add_node_owners(owner);
  } else {
    return failed("sent neither a query nor a plan");
  }
  return answer;
}

Plan from_message(const pb::PlannerPlan& plan) {
  Plan converted{{}, plan.memory()};
  for (const auto& assignment : plan.assignments()) {
    converted.assignments.push_back({assignment.boat(), from_message(assignment.task())});
  }
  return converted;
}

}  // namespace flotilla
