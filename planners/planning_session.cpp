#include "planners/planning_session.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"
#include "planners/session/safe_plan.hpp"
#include "planners/session/sample_models.hpp"

namespace flotilla {
namespace {

Result<std::unique_ptr<Planner>> make_planner(const Choice& choice) {
  const PlannerEntry* entry = FLOTILLA_TRY(PlannerRegistry::find("planner", choice.name));
  return entry->make(FLOTILLA_TRY(Options::check("planner", entry->options, choice.options)));
}

/// The boats as a planner sees them: none has more range than it can use, stops included, in time.
std::vector<BoatView> within_duration(const PlanRequest& request) {
  std::vector<BoatView> boats(request.boats.begin(), request.boats.end());
  const double time_left_s = *request.goal.duration_s - request.time_s;
  for (BoatView& boat : boats) {
    const double pace_s_per_m = 1 / boat.speed_mps + boat.dwell_s / request.goal.stop_spacing_m;
    boat.range_left_m = std::min(boat.range_left_m, time_left_s / pace_s_per_m);
  }
  return boats;
}

Plan retire(const PlanRequest& request, bool only_asking) {
  Plan plan{{}, request.memory};
  for (std::size_t boat = 0; boat < request.boats.size(); ++boat) {
    if (!only_asking || request.boats[boat].asking) plan.assignments.push_back({boat, Retire{}});
  }
  return plan;
}

class Session final : public PlanningSession {
 public:
  Session(PlanningSetup setup, std::shared_ptr<const ModelFitter> fitter,
          std::unique_ptr<Planner> planner, std::unique_ptr<Planner> fallback)
      : setup_(std::move(setup)),
        models_(std::move(fitter), setup_.parameters),
        planner_(std::move(planner)),
        fallback_(std::move(fallback)) {}

  Result<CheckedPlan> plan(PlanJob job) override {
    models_.add(std::move(job.new_samples));
    for (BoatView& boat : job.boats) boat.stops_made = models_.count_from(boat.name);
    const PlanRequest request = request_for(job, job.boats, job.memory);
    if (job.time_s >= setup_.goal.duration_s.value_or(HUGE_VAL) || is_sure_enough(request)) {
      return CheckedPlan{retire(request, false)};
    }
    if (job.stops_left.value_or(1) <= 0) return CheckedPlan{retire(request, true)};

    std::vector<BoatView> hurried;
    if (setup_.goal.duration_s) hurried = within_duration(request);
    const std::span<const BoatView> boats = hurried.empty() ? job.boats : hurried;
    Rng rng = Rng(setup_.seed).fork("plan").fork(job.number);
    Result<Plan> plan = planner_->plan(request_for(job, boats, job.memory), rng);
    if (plan) return make_safe(request, std::move(*plan), rng);
    if (!fallback_) return in_context<CheckedPlan>(name(), tl::unexpected(plan.error()));

    // The memory belongs to the chosen planner, which is tried again next time.
    const std::string no_memory;
    Plan second = FLOTILLA_TRY(fallback_->plan(request_for(job, boats, no_memory), rng));
    second.memory = job.memory;
    CheckedPlan checked = make_safe(request, std::move(second), rng);
    checked.warnings.push_back(fmt::format("{}: {}; planned with {} instead", name(),
                                           plan.error().message, setup_.fallback->name));
    return checked;
  }

 private:
  [[nodiscard]] std::string name() const { return "planner " + setup_.planner.name; }

  [[nodiscard]] PlanRequest request_for(const PlanJob& job, std::span<const BoatView> boats,
                                        const std::string& memory) const {
    return {.water = *setup_.water,
            .goal = setup_.goal,
            .boats = boats,
            .samples = models_.samples(),
            .models = models_,
            .memory = memory,
            .time_s = job.time_s,
            .stops_left = job.stops_left,
            .extremes = models_.extremes()};
  }

  bool is_sure_enough(const PlanRequest& request) {
    if (!setup_.target_sd) return false;
    const std::span<const Point> nodes = request.water.nodes();
    // The place that was in doubt last time usually still is, which spares a look at the rest.
    return !in_doubt(request, nodes.subspan(doubtful_node_, 1)) && !in_doubt(request, nodes);
  }

  /// Whether a boat can reach one of `places`, among the nodes, that misses the target.
  bool in_doubt(const PlanRequest& request, std::span<const Point> places) {
    constexpr std::size_t kFewestReadings = 10;  // Fewer say little about how much a field varies.
    const auto can_reach = [&](Point place) {
      return std::ranges::any_of(request.boats, [&](const BoatView& boat) {
        return may_reach(request.goal, boat, place) &&
               request.water.part_of(place) == request.water.part_of(boat.position);
      });
    };
    for (std::size_t parameter = 0; parameter < models_.size(); ++parameter) {
      const Model& model = models_.model(parameter);
      if (model.summary().readings < kFewestReadings) return true;
      const std::vector<double> sd = model.predict({places, {&request.time_s, 1}}).sd;
      for (std::size_t i = 0; i < places.size(); ++i) {
        if (sd[i] < *setup_.target_sd || !can_reach(places[i])) continue;
        doubtful_node_ = &places[i] - request.water.nodes().data();
        return true;
      }
    }
    return false;
  }

  PlanningSetup setup_;
  SampleModels models_;
  std::unique_ptr<Planner> planner_;
  std::unique_ptr<Planner> fallback_;
  std::size_t doubtful_node_ = 0;
};

}  // namespace

Result<std::unique_ptr<PlanningSession>> PlanningSession::open(PlanningSetup setup) {
  constexpr double kStopsAcross = 8;
  if (setup.goal.stop_spacing_m <= 0) {
    setup.goal.stop_spacing_m = std::sqrt(setup.water->area_m2()) / kStopsAcross;
  }
  std::unique_ptr<Planner> planner = FLOTILLA_TRY(make_planner(setup.planner));
  std::unique_ptr<Planner> fallback;
  if (setup.fallback) fallback = FLOTILLA_TRY(make_planner(*setup.fallback));
  const Choice model = FLOTILLA_TRY(mission_model(setup.planner, setup.model));
  auto fitter = FLOTILLA_TRY(make_model_fitter(model, setup.water));
  return std::make_unique<Session>(std::move(setup), std::move(fitter), std::move(planner),
                                   std::move(fallback));
}

Result<Choice> mission_model(const Choice& planner, Choice model) {
  const PlannerEntry* entry = FLOTILLA_TRY(PlannerRegistry::find("planner", planner.name));
  if (model.name.empty()) model.name = entry->model;
  return model;
}

}  // namespace flotilla
