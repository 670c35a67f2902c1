#include "planners/session/sensor_checks.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <optional>

#include "planners/parts/routing.hpp"
#include "planners/session/route_fitter.hpp"

namespace flotilla {
namespace {

/// Readings this close are of one place.
constexpr double kSamePlaceM = 10;
/// A boat with a bad fix or a silent sensor may never bring the reading.
constexpr int kMaxVisits = 2;
/// A sensor that spikes may do so again when it checks itself, but seldom so often in a row.
constexpr std::size_t kReadingsOfOwnCheck = 3;
/// Screening sets a reading against this many of its track on either side.
constexpr std::ptrdiff_t kReadingsAfterSurprise = 3;
/// In stop spacings: the most that a crossing may add to a route.
constexpr double kMaxCrossingDetour = 2.5;
/// A drift needs more than one crossing, so a boat crosses again when its samples have so grown.
constexpr std::size_t kGrowthBetweenCrossings = 2;

struct Insertion {
  std::size_t before = 0;  ///< Index of a waypoint.
  double detour_m = HUGE_VAL;
};

/// In straight lines. After the last waypoint there is no way back to pay for.
Insertion cheapest_insertion(Point from, const FollowRoute& route, Point place) {
  Insertion best;
  for (std::size_t i = 0; i <= route.waypoints.size(); ++i) {
    double detour_m = distance_m(from, place);
    if (i < route.waypoints.size()) {
      const Point next = route.waypoints[i].position;
      detour_m += distance_m(place, next) - distance_m(std::exchange(from, next), next);
    }
    if (detour_m < best.detour_m) best = {i, detour_m};
  }
  return best;
}

bool stops_at(const Task& task, Point place) {
  return std::ranges::any_of(stops_of(task),
                             [&](Point stop) { return distance_m(stop, place) < kSamePlaceM; });
}

}  // namespace

/// The checks of one plan.
class SensorChecks::Round {
 public:
  Round(SensorChecks& checks, const PlanRequest& request, const SampleModels& models, Plan& plan)
      : checks_(checks), request_(request), models_(models), samples_(models.raw_samples()) {
    for (Assignment& assignment : plan.assignments) {
      const bool sails = std::holds_alternative<FollowRoute>(assignment.task) ||
                         std::holds_alternative<Retire>(assignment.task);
      if (sails && assignment.boat < request.boats.size() && request.boats[assignment.boat].asking)
        open_tasks_[&request.boats[assignment.boat]] = &assignment.task;
    }
  }

  std::vector<ScreeningFinding> findings;

  void report_errors(std::size_t parameter) {
    for (const SensorError& error : models_.screening(parameter).calibration.errors) {
      if (checks_.errors_reported_.emplace(parameter, error.source, error.kind).second)
        findings.push_back({error.source, parameter, error.text() + ", which is corrected"});
    }
  }

  void report_verdicts() {
    std::erase_if(checks_.awaiting_verdict_, [&](ReadingId reading) {
      const Screening& screening = models_.screening(reading.first);
      const bool believed = screening.flags[reading.second] == ReadingFlag::kGood;
      const bool is_in_doubt =
          !believed || std::ranges::count(screening.lone_surprises, reading.second) > 0;
      if (is_in_doubt && second_visit(reading) >= screening.flags.size()) return false;
      report(reading, !believed     ? "is not borne out, and stays out of the map"
                      : is_in_doubt ? "is neither borne out nor refuted, and stays in the map"
                                    : "is borne out");
      return true;
    });
  }

  void check_surprise(ReadingId reading) {
    const Sample& surprise = samples_[reading.second];
    const auto is_on_its_way = [&](const BoatView& boat) {
      return !boat.asking && boat.measures(reading.first) && stops_at(boat.task, surprise.position);
    };
    int& visits = checks_.visits_ordered_[reading];
    if (visits >= kMaxVisits || may_settle_itself(reading) || is_itself_a_check(reading) ||
        second_visit(reading) < samples_.size() ||
        std::ranges::any_of(request_.boats, is_on_its_way)) {
      return;
    }
    const BoatView* checker = checker_of(surprise, reading.first);
    if (!open_tasks_.contains(checker)) return;
    const Task& task = *open_tasks_[checker];
    const auto* planned = std::get_if<FollowRoute>(&task);
    const std::size_t readings = checker->name == surprise.source ? kReadingsOfOwnCheck : 1;
    // If the route uses up the range, the check comes first.
    if (!insert_stop(
            *checker, surprise.position,
            planned == nullptr
                ? 0
                : cheapest_insertion(checker->position, *planned, surprise.position).before,
            readings) &&
        !insert_stop(*checker, surprise.position, 0, readings)) {
      return;
    }
    ++visits;
    checks_.awaiting_verdict_.insert(reading);
    report(reading, fmt::format("is a lone surprise, which {} will check", checker->name));
  }

  void cross(const std::string& name, std::size_t parameter) {
    const auto found = std::ranges::find(request_.boats, name, &BoatView::name);
    if (found == request_.boats.end() || !open_tasks_.contains(&*found)) return;
    const BoatView& boat = *found;
    const auto* route = std::get_if<FollowRoute>(open_tasks_[&boat]);
    if (route == nullptr || boat.stops_made < kGrowthBetweenCrossings * checks_.crossed_at_[name])
      return;
    const std::vector<std::string>& suspects = models_.screening(parameter).calibration.suspects;
    Insertion best{.detour_m = kMaxCrossingDetour * request_.goal.stop_spacing_m};
    const Sample* crossed = nullptr;
    for (const Sample& sample : models_.samples()) {
      if (std::isnan(sample.values[parameter]) || std::ranges::count(suspects, sample.source) > 0)
        continue;
      const Insertion insertion = cheapest_insertion(boat.position, *route, sample.position);
      if (insertion.detour_m >= best.detour_m) continue;
      best = insertion;
      crossed = &sample;
    }
    if (crossed == nullptr || !insert_stop(boat, crossed->position, best.before)) return;
    checks_.crossed_at_[name] = boat.stops_made;
    findings.push_back(
        {name, parameter,
         fmt::format("differs from the other boats', so it will measure where {} has",
                     crossed->source)});
  }

 private:
  void report(ReadingId reading, std::string_view what) {
    const Sample& sample = samples_[reading.second];
    findings.push_back({sample.source, reading.first,
                        fmt::format("of {:.4g} at {:.0f} s {}", sample.values[reading.first],
                                    sample.time_s, what)});
  }

  /// Whether its own boat's next readings are still to come. They often bear it out, for nothing.
  [[nodiscard]] bool may_settle_itself(ReadingId reading) const {
    const std::string& source = samples_[reading.second].source;
    const auto boat = std::ranges::find(request_.boats, source, &BoatView::name);
    if (boat == request_.boats.end() || !boat->informs(reading.first)) return false;
    const auto open = open_tasks_.find(&*boat);
    return !stops_of(open == open_tasks_.end() ? boat->task : *open->second).empty() &&
           std::ranges::count(samples_.subspan(reading.second + 1), source, &Sample::source) <
               kReadingsAfterSurprise;
  }

  [[nodiscard]] bool is_itself_a_check(ReadingId reading) const {
    return std::ranges::any_of(checks_.visits_ordered_, [&](const auto& entry) {
      const auto& [checked, visits] = entry;
      return visits > 0 && checked.first == reading.first && checked.second < reading.second &&
             distance_m(samples_[checked.second].position, samples_[reading.second].position) <
                 kSamePlaceM;
    });
  }

  /// The first later sample that measures it again, or the number of samples. The next few of its
  /// own track are part of the same visit.
  [[nodiscard]] std::size_t second_visit(ReadingId reading) const {
    const Sample& surprise = samples_[reading.second];
    bool has_left = false;
    for (std::size_t i = reading.second + 1; i < samples_.size(); ++i) {
      const bool is_there = distance_m(samples_[i].position, surprise.position) < kSamePlaceM;
      const bool is_own = samples_[i].source == surprise.source;
      has_left = has_left || (is_own && !is_there);
      if (is_there && (has_left || !is_own) && !std::isnan(samples_[i].values[reading.first]))
        return i;
    }
    return samples_.size();
  }

  [[nodiscard]] bool can_fit(const BoatView& boat, const FollowRoute& route, Point place) const {
    const Workspace& area = request_.workspace_of(boat);
    const RouteFitter fitter(request_, boat, request_.stops_left.value_or(INT_MAX));
    return request_.sites.empty() && area.is_navigable(place) && fitter.can_work() &&
           stops_at(fitter.fitted(route), place);
  }

  /// The nearest other boat that can afford the visit, or else the one that was surprised.
  [[nodiscard]] const BoatView* checker_of(const Sample& surprise, std::size_t parameter) const {
    std::vector<const BoatView*> boats;
    for (const BoatView& boat : request_.boats) {
      if (boat.informs(parameter) && may_reach(request_.goal, boat, surprise.position))
        boats.push_back(&boat);
    }
    std::ranges::stable_sort(boats, {}, [&](const BoatView* boat) {
      return boat->name == surprise.source ? HUGE_VAL
                                           : distance_m(boat->position, surprise.position);
    });
    const auto able = std::ranges::find_if(boats, [&](const BoatView* boat) {
      const bool is_there = boat->name == surprise.source &&
                            distance_m(boat->position, surprise.position) < kSamePlaceM;
      return !is_there && can_fit(*boat, {{{surprise.position}}}, surprise.position);
    });
    return able == boats.end() ? nullptr : *able;
  }

  /// Does nothing, and returns false, if the boat would not get that far.
  bool insert_stop(const BoatView& boat, Point place, std::size_t before,
                   std::size_t readings = 1) {
    Task& task = *open_tasks_[&boat];
    FollowRoute route;
    if (const auto* planned = std::get_if<FollowRoute>(&task)) route = *planned;
    route.waypoints.insert(route.waypoints.begin() + static_cast<std::ptrdiff_t>(before), readings,
                           {place});
    if (!can_fit(boat, route, place)) return false;
    task = std::move(route);
    open_tasks_.erase(&boat);
    return true;
  }

  SensorChecks& checks_;
  const PlanRequest& request_;
  const SampleModels& models_;
  std::span<const Sample> samples_;
  std::map<const BoatView*, Task*> open_tasks_;  ///< Those that may still take a stop.
};

std::vector<ScreeningFinding> SensorChecks::amend(const PlanRequest& request,
                                                  const SampleModels& models, Plan& plan) {
  Round round(*this, request, models, plan);
  round.report_verdicts();
  for (std::size_t parameter = 0; parameter < models.size(); ++parameter) {
    const Screening& screening = models.screening(parameter);
    round.report_errors(parameter);
    for (const std::size_t sample : screening.lone_surprises)
      round.check_surprise({parameter, sample});
    for (const std::string& boat : screening.calibration.suspects) round.cross(boat, parameter);
  }
  return std::move(round.findings);
}

}  // namespace flotilla
