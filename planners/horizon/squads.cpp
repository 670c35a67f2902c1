#include "planners/horizon/squads.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "planners/horizon/budget.hpp"
#include "planners/parts/point_index.hpp"
#include "planners/registry.hpp"

namespace flotilla::horizon {
namespace {

constexpr std::size_t kSquadSize = 5;
/// Each decision partitions the whole lake, so its cost grows with the fleet.
constexpr std::size_t kMostBoats = 256;
/// The sketches that rival the last plan matter less where a region holds few routes.
constexpr double kSquadEffort = 0.5;

/// The boat, then those nearest to it.
std::vector<std::size_t> squad_of(std::span<const BoatView> boats, std::size_t leader) {
  std::vector<std::size_t> squad(boats.size());
  std::iota(squad.begin(), squad.end(), 0);
  std::ranges::stable_sort(squad, {}, [&](std::size_t boat) {
    return boat == leader ? -1 : distance_m(boats[boat].position, boats[leader].position);
  });
  squad.resize(std::min(squad.size(), kSquadSize));
  return squad;
}

class Squads {
 public:
  Squads(const PlanRequest& request, const Settings& settings, Rng& rng)
      : request_(request),
        settings_(settings),
        rng_(rng),
        boats_(request.boats.begin(), request.boats.end()),
        tours_(load_tours(request.memory)),
        targets_each_(draw_target_count(rng)),
        places_(request.water.spread_points(targets_each_ * (boats_.size() / kSquadSize + 1))) {
    settings_.effort *= kSquadEffort;
    std::erase_if(tours_, [&](const auto& tour) {
      return !std::ranges::binary_search(boats_, tour.first, {}, &BoatView::name);
    });
    Path positions;
    for (const BoatView& boat : boats_) positions.push_back(boat.position);
    const PointIndex index(positions);
    for (const Point place : places_) owners_.push_back(index.nearest(place).index);
  }

  Task task_for(std::size_t leader) {
    const std::vector<std::size_t> squad = squad_of(boats_, leader);
    std::vector<BoatView> boats;
    Tours known;
    for (const std::size_t member : squad) {
      const BoatView& boat = boats.emplace_back(boats_[member]);
      if (const auto tour = tours_.find(boat.name); tour != tours_.end()) known.insert(*tour);
    }
    PlanRequest local = request_;
    local.boats = boats;
    if (local.stops_left) {
      const double share = fleet_range_m(local) / std::max(fleet_range_m(request_), 1.0);
      local.stops_left = static_cast<int>(std::ceil(*local.stops_left * share));
    }
    Outcome outcome = decide(local, settings_, patch_of(squad), known, rng_);

    // A neighbour's own decision saw more of the water round it than this one did.
    BoatView& boat = boats_[leader];
    tours_[boat.name] = std::move(outcome.tours[boat.name]);
    boat.task = std::move(outcome.assignments.front().task);
    boat.asking = false;
    for (const BoatView& other : boats) {
      if (!other.asking) tours_.try_emplace(other.name, std::move(outcome.tours[other.name]));
    }
    return boat.task;
  }

  [[nodiscard]] const Tours& tours() const { return tours_; }

 private:
  /// Boats that are close together may own next to nothing, so it also holds the water near them.
  [[nodiscard]] Patch patch_of(std::span<const std::size_t> squad) const {
    const double place_m2 = request_.water.area_m2() / static_cast<double>(places_.size());
    const double near_m = std::sqrt(place_m2 * static_cast<double>(targets_each_)) / 3;
    const Point centre = boats_[squad.front()].position;
    std::vector<std::pair<double, Point>> owned;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const double away_m = distance_m(centre, places_[i]);
      if (away_m < near_m || std::ranges::count(squad, owners_[i]) > 0) {
        owned.emplace_back(away_m, places_[i]);
      }
    }
    std::ranges::stable_sort(owned, {}, &std::pair<double, Point>::first);
    Patch patch{{centre}};
    for (const auto& [away_m, place] : owned) {
      if (patch.targets.size() < 3 * targets_each_ / 2) patch.targets.push_back(place);
    }
    patch.area_m2 = place_m2 * static_cast<double>(patch.targets.size());
    return patch;
  }

  const PlanRequest& request_;
  Settings settings_;
  Rng& rng_;
  std::vector<BoatView> boats_;  ///< With the tasks given so far.
  Tours tours_;
  std::size_t targets_each_;
  Path places_;
  std::vector<std::size_t> owners_;  ///< For each place, the nearest boat.
};

}  // namespace

bool routes_matter(const PlanRequest& request) {
  const double stops = std::max(stops_to_make(request), 1.0);
  const double step_m = fleet_range_m(request) / stops;
  const double final_gap_m =
      std::sqrt(request.water.area_m2() / (static_cast<double>(request.samples.size()) + stops));
  return request.boats.size() <= kMostBoats && step_m < final_gap_m;
}

Plan plan_by_squads(const PlanRequest& request, const Settings& settings, Rng& rng) {
  Squads squads(request, settings, rng);
  Plan plan = answer_each(request, [&](std::size_t boat) { return squads.task_for(boat); });
  plan.memory = save_tours(squads.tours());
  return plan;
}

}  // namespace flotilla::horizon
