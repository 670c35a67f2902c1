#include "planners/planning_session.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <exception>
#include <utility>

#include "planners/parts/delegate.hpp"
#include "planners/parts/memory.hpp"
#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"
#include "planners/session/covariate_models.hpp"
#include "planners/session/learning_curve.hpp"
#include "planners/session/safe_plan.hpp"
#include "planners/session/sample_models.hpp"
#include "planners/session/sensor_checks.hpp"
#include "planners/session/stations.hpp"

namespace flotilla {
namespace {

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

/// A planner that throws has failed like any other, and must not take the mission with it.
template <class MakePlan>
Result<Plan> catching(const MakePlan& make_plan) {
  try {
    return make_plan();
  } catch (const std::exception& error) {
    return failed("it threw an exception: {}", error.what());
  } catch (...) {
    return failed("it threw an exception");
  }
}

/// Counts one for each boat that is on a route, since the rest of a long one may be done already.
int stops_under_way(const PlanJob& job) {
  return static_cast<int>(std::ranges::count_if(job.boats, [](const BoatView& boat) {
    return !boat.asking && std::holds_alternative<FollowRoute>(boat.task);
  }));
}

class Session final : public PlanningSession {
 public:
  Session(PlanningSetup setup, const SurveyFitter& fitter, std::unique_ptr<Planner> planner,
          std::unique_ptr<Planner> fallback)
      : setup_(std::move(setup)),
        models_(fitter, screening_options(setup_)),
        calibration_(fitter, screening_options(setup_)),
        curve_(fitter, setup_.calibration),
        open_sites_(setup_.sites),
        planner_(std::move(planner)),
        fallback_(std::move(fallback)) {}

  Result<CheckedPlan> plan(PlanJob job) override {
    add(std::move(job.new_samples));
    if (job.retasking) FLOTILLA_TRY(retask(job));
    const std::optional<int> to_come = samples_to_come(job);
    if (to_come)
      job.stops_left = std::min(job.stops_left.value_or(INT_MAX), *to_come - stops_under_way(job));
    for (BoatView& boat : job.boats) {
      boat.stops_made = models_.count_from(boat.name);
      boat.stuck_sensors = models_.stuck_sensors_of(boat.name);
    }
    const PlanRequest request = request_for(job, job.boats, job.memory);
    if (job.time_s >= setup_.goal.duration_s.value_or(HUGE_VAL) || to_come.value_or(1) <= 0 ||
        meets_target_sd(request)) {
      return CheckedPlan{retire(request, false)};
    }
    if (job.stops_left.value_or(1) <= 0 || (open_sites_.empty() && !setup_.sites.empty()))
      return CheckedPlan{retire(request, true)};

    std::vector<BoatView> time_limited;
    if (setup_.goal.duration_s) time_limited = within_duration(request);
    const std::span<const BoatView> boats = time_limited.empty() ? job.boats : time_limited;
    Rng rng = Rng(setup_.seed).fork("plan").fork(job.number);
    std::vector<std::string> warnings;
    Result<Plan> plan = catching([&] { return ask_planner(job, boats, rng, warnings); });
    if (!plan && !fallback_) return in_context<CheckedPlan>(name(), tl::unexpected(plan.error()));
    if (!plan) plan = ask_fallback(job, boats, rng, plan.error(), warnings);
    std::vector<ScreeningFinding> findings = checks_.amend(request, models_, *plan);
    CheckedPlan checked = make_safe(request, std::move(*plan), rng);
    checked.findings = std::move(findings);
    checked.warnings.insert(checked.warnings.end(), warnings.begin(), warnings.end());
    return checked;
  }

 private:
  [[nodiscard]] std::string name() const { return "planner " + setup_.planner.name; }

  Result<> retask(PlanJob& job) {
    if (std::exchange(retasking_, job.retasking) != retasking_) {
      setup_.area = retasking_->area;
      setup_.planner = retasking_->planner;
      setup_.goal.priority_areas = retasking_->priority_areas;
      uncertain_node_ = 0;
      planner_ = FLOTILLA_TRY(make_planner(setup_.planner));  // Its caches are of the old setup.
    }
    // A boat inside a new keep-out zone starts its task from where it comes out.
    for (BoatView& boat : job.boats) {
      const Workspace& area = setup_.area->workspace_of(boat.name);
      if (area.clearance_m(boat.position) <= 0)
        boat.position = area.nearest_navigable(boat.position, area.part_of(boat.home));
    }
    return {};
  }

  Result<Plan> ask_planner(const PlanJob& job, std::span<const BoatView> boats, Rng& rng,
                           std::vector<std::string>& warnings) const {
    try {
      return planner_->plan(request_for(job, boats, job.memory), rng);
    } catch (const UnreadableMemory& error) {
      warnings.push_back(fmt::format("{}: its memory cannot be read, since {}; it starts afresh",
                                     name(), error.what()));
    }
    return planner_->plan(request_for(job, boats, ""), rng);
  }

  /// The memory stays that of the chosen planner, which is tried again next time.
  Plan ask_fallback(const PlanJob& job, std::span<const BoatView> boats, Rng& rng,
                    const Error& failure, std::vector<std::string>& warnings) const {
    Result<Plan> plan = catching([&] { return fallback_->plan(request_for(job, boats, ""), rng); });
    const std::string& other = setup_.fallback->name;
    if (plan) {
      warnings.push_back(
          fmt::format("{}: {}; planned with {} instead", name(), failure.message, other));
      return {std::move(plan->assignments), job.memory};
    }
    warnings.push_back(fmt::format("{}: {}; {} failed too: {}", name(), failure.message, other,
                                   plan.error().message));
    return {{}, job.memory};  // `make_safe` finds a task for each boat that is left without.
  }

  [[nodiscard]] PlanRequest request_for(const PlanJob& job, std::span<const BoatView> boats,
                                        const std::string& memory) const {
    return {.water = *setup_.area->map(),
            .goal = setup_.goal,
            .boats = boats,
            .samples = models_.samples(),
            .models = models_,
            .memory = memory,
            .time_s = job.time_s,
            .stops_left = job.stops_left,
            .extremes = models_.extremes(),
            .sites = open_sites_,
            .workspaces = *setup_.area};
  }

  void add(std::vector<Sample> samples) {
    std::vector<Sample> training;
    std::vector<Sample> calibration;
    for (Sample& sample : samples) {
      const SurveySites& sites = setup_.area->sites();
      if (const auto site = sites.site_at(sample.position))
        std::erase(open_sites_, sites.places()[*site]);
      (sample.calibration ? calibration : training).push_back(std::move(sample));
    }
    models_.add(std::move(training));
    calibration_.add(std::move(calibration));
  }

  /// Once the calibration sensors have said to stop, each boat has a few last stops, with which
  /// a planner can even out the ways home.
  std::optional<int> samples_to_come(const PlanJob& job) {
    constexpr std::size_t kLastStopsEach = 5;
    const CalibrationRule& rule = setup_.calibration;
    if (calibration_.samples().empty() || (rule.patience == 0 && !rule.target_r2)) return {};
    if (!last_sample_) {
      curve_.extend(models_.samples(), calibration_.samples());
      const std::optional<std::size_t> stop_at = curve_.stop_at();
      if (!stop_at) return {};
      last_sample_ = *stop_at + kLastStopsEach * job.boats.size();
    }
    return static_cast<int>(*last_sample_) - static_cast<int>(models_.samples().size());
  }

  bool meets_target_sd(const PlanRequest& request) {
    if (!setup_.target_sd) return false;
    const std::span<const Point> nodes = request.water.nodes();
    // The node that missed the target last time usually still does, which spares a look at the
    // rest.
    return !misses_target(request, nodes.subspan(uncertain_node_, 1)) &&
           !misses_target(request, nodes);
  }

  /// Whether a boat can reach one of `places`, among the nodes, that misses the target.
  bool misses_target(const PlanRequest& request, std::span<const Point> places) {
    constexpr std::size_t kFewestReadings = 10;  // Fewer say little about how much a field varies.
    const auto can_reach = [&](Point place) {
      return std::ranges::any_of(request.boats, [&](const BoatView& boat) {
        const Workspace& area = request.workspace_of(boat);
        return may_reach(request.goal, boat, place) && area.is_navigable(place) &&
               area.part_of(place) == area.part_of(boat.position);
      });
    };
    for (std::size_t parameter = 0; parameter < models_.size(); ++parameter) {
      const Model& model = models_.model(parameter);
      if (model.summary().readings < kFewestReadings) return true;
      const std::vector<double> sd = model.predict({places, {&request.time_s, 1}}).sd;
      for (std::size_t i = 0; i < places.size(); ++i) {
        if (sd[i] < *setup_.target_sd || !can_reach(places[i])) continue;
        uncertain_node_ = &places[i] - request.water.nodes().data();
        return true;
      }
    }
    return false;
  }

  PlanningSetup setup_;
  std::shared_ptr<const Retasking> retasking_;
  SampleModels models_;
  SampleModels calibration_;  ///< Screened like the rest, and never fitted.
  LearningCurve curve_;
  SensorChecks checks_;
  std::optional<std::size_t> last_sample_;
  Path open_sites_;
  std::unique_ptr<Planner> planner_;
  std::unique_ptr<Planner> fallback_;
  std::size_t uncertain_node_ = 0;
};

}  // namespace

Result<std::unique_ptr<PlanningSession>> PlanningSession::open(PlanningSetup setup) {
  constexpr double kStopsAcross = 8;
  if (setup.goal.stop_spacing_m <= 0) {
    setup.goal.stop_spacing_m = std::sqrt(setup.area->map()->area_m2()) / kStopsAcross;
  }
  std::unique_ptr<Planner> planner = FLOTILLA_TRY(make_planner(setup.planner));
  std::unique_ptr<Planner> fallback;
  if (setup.fallback) fallback = FLOTILLA_TRY(make_planner(*setup.fallback));
  const Choice model = FLOTILLA_TRY(mission_model(setup.planner, setup.model));
  setup.traits.resize(setup.parameters);
  const SurveyFitter fitter{FLOTILLA_TRY(make_area_fitter(model, setup.area)), setup.traits};
  return with_stations(
      std::make_unique<Session>(setup, fitter, std::move(planner), std::move(fallback)), setup);
}

Result<Choice> mission_model(const Choice& planner, Choice model) {
  const PlannerEntry* entry = FLOTILLA_TRY(PlannerRegistry::find("planner", planner.name));
  if (model.name.empty()) model.name = entry->model;
  return model;
}

}  // namespace flotilla
