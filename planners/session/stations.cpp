#include "planners/session/stations.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <utility>

namespace flotilla {
namespace {

class StationSession final : public PlanningSession {
 public:
  StationSession(std::unique_ptr<PlanningSession> vehicles, const PlanningSetup& setup)
      : vehicles_(std::move(vehicles)),
        names_(setup.stations.begin(), setup.stations.end()),
        every_s_(setup.station_every_s),
        duration_s_(setup.goal.duration_s.value_or(HUGE_VAL)) {}

  Result<CheckedPlan> plan(PlanJob job) override {
    std::ranges::move(job.new_samples, std::back_inserter(unsent_));
    const std::vector<BoatView> all = std::exchange(job.boats, {});
    std::vector<std::size_t> index_in_all;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (names_.contains(all[i].name)) continue;
      index_in_all.push_back(i);
      job.boats.push_back(all[i]);
    }
    // Stations may be switched on well before the first vehicle.
    constexpr double kLongestWaitS = 3600;
    any_vehicle_came_ = any_vehicle_came_ || !job.boats.empty();
    const bool over = job.boats.empty() && (any_vehicle_came_ || job.time_s > kLongestWaitS);
    const double time_left_s = over ? 0 : duration_s_ - job.time_s;

    CheckedPlan checked{{{}, job.memory}};
    if (std::ranges::any_of(job.boats, &BoatView::asking)) {
      job.new_samples = std::exchange(unsent_, {});
      checked = FLOTILLA_TRY(vehicles_->plan(std::move(job)));
    }
    std::vector<Assignment>& assignments = checked.plan.assignments;
    for (Assignment& assignment : assignments) assignment.boat = index_in_all[assignment.boat];
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].asking && names_.contains(all[i].name))
        assignments.push_back({i, next_task(all[i], time_left_s)});
    }
    return checked;
  }

 private:
  [[nodiscard]] Task next_task(const BoatView& station, double time_left_s) const {
    if (time_left_s <= 0) return Retire{};
    if (std::holds_alternative<FollowRoute>(station.task))
      return Hold{std::min(every_s_, time_left_s)};
    return FollowRoute{{{station.home}}};
  }

  std::unique_ptr<PlanningSession> vehicles_;
  std::set<std::string> names_;
  double every_s_;
  double duration_s_;
  std::vector<Sample> unsent_;
  bool any_vehicle_came_ = false;
};

}  // namespace

std::unique_ptr<PlanningSession> with_stations(std::unique_ptr<PlanningSession> vehicles,
                                               const PlanningSetup& setup) {
  if (setup.stations.empty()) return vehicles;
  return std::make_unique<StationSession>(std::move(vehicles), setup);
}

}  // namespace flotilla
