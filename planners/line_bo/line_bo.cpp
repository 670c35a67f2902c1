// Line-based Bayesian optimisation (Delanghe et al., 2019), and the plain kind that it is measured
// against. The paper's straight line becomes the way through water, and each boat seeks within its
// own Voronoi region.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "planners/line_bo/map_task.hpp"
#include "planners/parts/acquisition.hpp"
#include "planners/parts/fusion.hpp"
#include "planners/parts/routing.hpp"
#include "planners/parts/tours.hpp"
#include "planners/parts/variance_reduction.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

constexpr std::size_t kFewestReadings = 10;  // Fewer make a model too sure of itself.

AcquisitionOptions acquisition_options(const Options& options) {
  return {.xi = options.number("xi"), .seeks_maximum = options.text("seek") == "maximum"};
}

/// The greatest acquisition in the boat's region. Its first waypoint is the most open water there
/// instead: a model that has seen only the shore would keep the boat on it.
Point waypoint_for(const PlanRequest& request, std::size_t boat, const Acquisition& acquisition,
                   Rng& rng) {
  const Partition partition(request, Partition::Kind::kWater);
  const Region region = partition.region(boat);
  if (request.boats[boat].stops_made != 1) return best_place(region, acquisition, rng);
  return std::ranges::max(region.places, {},
                          [&](Point place) { return request.water.clearance_m(place); });
}

/// A boat that cannot measure the focus seeks the peak of the first that it can.
std::size_t sought_parameter(const PlanRequest& request, const BoatView& boat) {
  if (boat.measures(request.goal.focus)) return request.goal.focus;
  std::size_t parameter = 0;
  while (parameter + 1 < request.models.size() && !boat.measures(parameter)) ++parameter;
  return parameter;
}

/// The first reading on a steep peak looks like a spike, and screening hides it. A stop half a step
/// further on settles which it is.
std::optional<Point> confirming_stop(const PlanRequest& request, const BoatView& boat,
                                     std::size_t parameter, double step_m) {
  const Sample* last = nullptr;
  const Sample* before = nullptr;
  for (std::size_t i = request.samples.size(); i > 0 && before == nullptr; --i) {
    if (request.samples[i - 1].source != boat.name) continue;
    (last == nullptr ? last : before) = &request.samples[i - 1];
  }
  if (before == nullptr || std::isnan(before->values[parameter]) ||
      !std::isnan(last->values[parameter])) {
    return std::nullopt;
  }
  const Point onward = unit_vector(angle_rad(last->position - before->position)) * (step_m / 2);
  return request.water.nearest_navigable(boat.position + onward,
                                         request.water.part_of(boat.position));
}

/// A peak as wide as the length scale is within 1% of its height for a seventh of that each side,
/// so a step of a quarter cannot stride over it. Until the model knows its scale, steps are short.
double fitting_step_m(const PlanRequest& request, const BoatView& boat, std::size_t parameter) {
  constexpr double kStepsInScale = 4;
  const double spacing_m = request.goal.stop_spacing_m;
  const ModelSummary fit = request.models.model(parameter).summary();
  const double scale_m = fit.readings < kFewestReadings ? 0 : fit.length_scale_m;
  double step_m = std::max(scale_m, spacing_m) / kStepsInScale;
  if (request.stops_left) {  // They must last as long as the range does.
    const double fleet_range_m = boat.range_left_m * static_cast<double>(request.boats.size());
    step_m = std::max(step_m, fleet_range_m / *request.stops_left);
  }
  return std::min(step_m, spacing_m);
}

class PlainBo final : public Planner {
 public:
  explicit PlainBo(const Options& options) : acquisition_(acquisition_options(options)) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    return answer_each(request, [&](std::size_t index) -> Task {
      const BoatView& boat = request.boats[index];
      if (is_newcomer(boat)) return measure_here(boat);
      const Acquisition acquisition(request, sought_parameter(request, boat), acquisition_, rng);
      return FollowRoute{{{waypoint_for(request, index, acquisition, rng)}}};
    });
  }

 private:
  AcquisitionOptions acquisition_;
};

class LineBo final : public Planner {
 public:
  explicit LineBo(const Options& options)
      : acquisition_(acquisition_options(options)),
        step_m_(options.has("step_m") ? options.number("step_m") : 0),
        turn_rad_(options.number("turn_deg") * std::numbers::pi / 180),
        maps_after_(options.flag("map_after")) {}

  /// A boat's tour in the memory is its waypoint or, if it has several stops, its mapping course.
  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    Tours tours = tours_of_present_boats(request);
    Plan plan;
    for (std::size_t boat = 0; boat < request.boats.size(); ++boat) {
      if (!request.boats[boat].asking) continue;
      plan.assignments.push_back({boat, FLOTILLA_TRY(next_task(request, boat, tours, rng))});
    }
    plan.memory = save_tours(tours);
    return plan;
  }

 private:
  Result<Task> next_task(const PlanRequest& request, std::size_t index, Tours& tours,
                         Rng& rng) const {
    constexpr double kLeastImprovement = 0.01;  // In standard deviations of the readings.
    const BoatView& boat = request.boats[index];
    if (is_newcomer(boat)) return measure_here(boat);
    const std::size_t parameter = sought_parameter(request, boat);
    const double step_m = step_m_ > 0 ? step_m_ : fitting_step_m(request, boat, parameter);
    if (const auto stop = confirming_stop(request, boat, parameter, step_m))
      return FollowRoute{{{*stop}}};
    const Acquisition acquisition(request, parameter, acquisition_, rng);
    const auto is_exhausted = [&](Point place) {
      return maps_after_ && request.models.model(parameter).summary().readings >= kFewestReadings &&
             acquisition({&place, 1}).front() < kLeastImprovement;
    };

    const auto tour = tours.find(boat.name);
    const bool keeps = tour != tours.end() && tour->second.size() == 1 &&
                       !is_exhausted(tour->second.front()) &&
                       may_visit(request, boat, tour->second.front());
    const Point waypoint =
        keeps ? tour->second.front() : waypoint_for(request, index, acquisition, rng);
    if (is_exhausted(waypoint)) {
      tours.erase(boat.name);
      return map_task(request, boat, parameter, step_m, rng);
    }

    tours.erase(boat.name);
    const Path way = way_towards(request.water, boat.position, waypoint);
    if (path_length_m(way) <= step_m) return stops_along(way, step_m);
    tours[boat.name] = {waypoint};
    return FollowRoute{{{best_turn(request.water, way, step_m, acquisition)}}};
  }

  /// Of the steps within the turn angle that get nearer the way's end, the one that scores highest.
  [[nodiscard]] Point best_turn(const WaterMap& water, const Path& way, double step_m,
                                const Acquisition& acquisition) const {
    constexpr int kTurnsEachSide = 4;
    constexpr double kLeastProgress = 0.1;  // Of a step, so that every waypoint is reached.
    const Point from = way.front();
    Path places{path_head(way, step_m).back()};
    const double heading_rad = angle_rad(places.front() - from);
    const double farthest_m = path_length_m(way) - kLeastProgress * step_m;
    for (int turn = -kTurnsEachSide; turn <= kTurnsEachSide; ++turn) {
      const Point place =
          from + unit_vector(heading_rad + turn_rad_ * turn / kTurnsEachSide) * step_m;
      if (water.is_clear(from, place) && water.route_length_m(place, way.back()) < farthest_m)
        places.push_back(place);
    }
    const std::vector<double> scores = acquisition(places);
    return places[std::ranges::max_element(scores) - scores.begin()];
  }

  AcquisitionOptions acquisition_;
  double step_m_;
  double turn_rad_;
  bool maps_after_;
};

std::vector<OptionSpec> with_shared_options(std::vector<OptionSpec> options) {
  options.push_back({.name = "seek",
                     .default_value = "maximum",
                     .help = "Which extreme of the focus parameter to find",
                     .choices = {"maximum", "minimum"}});
  options.push_back({"xi", OptionSpec::Type::kNumber, "0.01",
                     "The least improvement that counts, in standard deviations", 0, 100});
  return options;
}

PlannerOutputs outputs(const Options& options) {
  const bool maximum = acquisition_options(options).seeks_maximum;
  return {.best_place = maximum ? Extreme::kMaximum : Extreme::kMinimum};
}

const PlannerRegistry::Add kLineBo({
    .name = "line-bo",
    .summary = "Seeks a parameter's peak, measuring and turning at every step of the way",
    .options =
        with_shared_options({{"step_m", OptionSpec::Type::kNumber, "",
                              "Between stops; unset, a quarter of the length scale", 2, 1e6},
                             {"turn_deg", OptionSpec::Type::kNumber, "30",
                              "The most that a step may turn aside", 0, 80},
                             {"map_after", OptionSpec::Type::kFlag, "true",
                              "Improve the map whenever no improvement on the peak is expected"}}),
    .make = make_planner_from<LineBo>,
    .outputs = outputs,
});

const PlannerRegistry::Add kPlainBo({
    .name = "bo",
    .summary = "Plain Bayesian optimisation: one stop at each greatest expected improvement",
    .options = with_shared_options({}),
    .make = make_planner_from<PlainBo>,
    .outputs = outputs,
});

}  // namespace
}  // namespace flotilla
