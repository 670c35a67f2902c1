#include "planners/horizon/local_view.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <unordered_set>
#include <utility>

#include "planners/parts/routing.hpp"

namespace flotilla::horizon {
namespace {

// These five are in spacings between readings.
/// A waypoint bears on the error this far from it.
constexpr double kReach = 1.25;
constexpr double kTargetSpacing = 0.55;
/// Readings count up to this far beyond the targets.
constexpr double kKnownMargin = 0.8;
/// Readings closer than this count as one.
constexpr double kThinning = 0.3;
/// A place this far from any reading is in a gap.
constexpr double kMinGap = 0.7;

constexpr double kMaxTargets = 200;
constexpr double kMaxKnown = 110;
constexpr double kCandidatesPerWaypoint = 5;
constexpr double kMinCandidates = 40;

/// Keeps the first item in each square of a grid.
template <class Item, class PlaceOf>
void thin(std::vector<Item>& items, double square_m, const PlaceOf& place_of) {
  std::unordered_set<std::uint64_t> taken;
  std::erase_if(items, [&](const Item& item) {
    return !taken.insert(grid_square(std::invoke(place_of, item), square_m)).second;
  });
}

/// Keeps the latest in each square of a grid, which grows from `square_m` until few enough are
/// left. Borrowed ones give way to the rest.
void thin_to_limit(std::vector<Visit>& visits, double square_m) {
  constexpr double kGrowth = 1.25;
  std::ranges::stable_sort(
      visits, {}, [](const Visit& visit) { return std::pair(visit.lender, -visit.time_s); });
  thin(visits, square_m, &Visit::position);
  while (static_cast<double>(visits.size()) > kMaxKnown) {
    square_m *= kGrowth;
    thin(visits, square_m, &Visit::position);
  }
}

}  // namespace

bool LocalView::is_in_a_gap(Point place) const {
  return known_near({&place, 1}, kMinGap * survey_.spacing_m(), false).empty();
}

double LocalView::spacing_m(std::span<const Point> places) const {
  double total_m = 0;
  for (const Point place : places) total_m += survey_.spacing_m(survey_.cells().at(place));
  return total_m / static_cast<double>(places.size());
}

/// Where legs are shorter than the spacing, tracks lie that much further apart.
double LocalView::reach_m(double spacing_m) const {
  constexpr double kMaxStretch = 4;
  return kReach * spacing_m *
         std::clamp(survey_.spacing_m() / fleet_.mean_leg_m(), 1.0, kMaxStretch);
}

void LocalView::add_forecast(const Member& other, bool with_route,
                             std::vector<Visit>& known) const {
  const BoatView& boat = request_.boats[*other.boat];
  const std::optional<std::uint8_t> lender = survey_.lender_among(boat);
  if (!lender) return;
  const auto add = [&](const Visit& visit) {
    known.push_back({visit.position, visit.time_s, *lender});
  };
  std::ranges::for_each(other.current, add);
  if (other.route && with_route) std::ranges::for_each(*other.route, add);
  if (!intentional_ || boat.asking) return;
  for (const Point stop : stops_of(boat.task)) add({stop, request_.time_s});
}

/// The readings within `radius_m` of the places, and those that other boats are forecast to take.
std::vector<Visit> LocalView::known_near(std::span<const Point> places, double radius_m,
                                         bool with_routes) const {
  const CellList cells = survey_.cells().touching(places, radius_m);
  std::vector<Visit> known;
  for (const std::size_t cell : cells) survey_.collect(request_, cell, known);
  for (const std::size_t id : fleet_.members_in(cells)) {
    if (id != id_) add_forecast(fleet_.member(id), with_routes, known);
  }
  for (const Fleet* other : fleet_.companions()) {
    for (const std::size_t id :
         other->members_in(other->survey().cells().touching(places, radius_m)))
      add_forecast(other->member(id), with_routes, known);
  }
  std::erase_if(known,
                [&](const Visit& visit) { return !is_near_any(visit.position, places, radius_m); });
  thin_to_limit(known, kThinning * survey_.spacing_m());
  return known;
}

/// The targets lie within `radius_m` of the places.
Neighbourhood LocalView::neighbourhood(Path targets, std::span<const Point> places, double radius_m,
                                       double spacing_m) const {
  Neighbourhood near{.targets = std::move(targets),
                     .known = known_near(places, radius_m + kKnownMargin * spacing_m, true),
                     .spacing_m = spacing_m,
                     .time_s = request_.time_s,
                     .ageing_mps = survey_.prior().ageing_mps(),
                     .lenders = survey_.prior().lenders()};
  if (near.targets.empty()) near.targets.push_back(places.front());
  for (const Point target : near.targets) {
    near.weights.push_back(survey_.weight(survey_.cells().at(target)));
  }
  return near;
}

Neighbourhood LocalView::region(std::size_t waypoints, Rng& rng) const {
  const Cells& cells = survey_.cells();
  const Member& member = fleet_.member(id_);
  CellList own = member.region;
  if (own.empty()) own.push_back(cells.at(request_.boats[*member.boat].position));
  std::ranges::sort(own);
  Path centres;
  for (const std::size_t cell : own) centres.push_back(cells.centre(cell));
  const double count =
      std::max(kCandidatesPerWaypoint * static_cast<double>(waypoints), kMinCandidates);
  Path targets =
      lattice_near(request_.water, cells.part(), centres, cells.spacing_m(),
                   cells.spacing_m() * std::sqrt(static_cast<double>(own.size()) / count), rng);
  std::erase_if(targets,
                [&](Point target) { return !std::ranges::binary_search(own, cells.at(target)); });
  Path outline = targets.empty() ? centres : targets;
  thin(outline, survey_.spacing_m(), std::identity{});
  const double own_spacing_m = spacing_m(outline);
  return neighbourhood(std::move(targets), outline, survey_.spacing_m(), own_spacing_m);
}

std::vector<std::size_t> LocalView::neighbours(std::span<const Point> waypoints) const {
  std::vector<std::size_t> ids =
      fleet_.members_in(survey_.cells().touching(waypoints, reach_m(spacing_m(waypoints))));
  std::erase(ids, id_);
  return ids;
}

Neighbourhood LocalView::around(std::span<const Point> waypoints, Rng& rng) const {
  const Cells& cells = survey_.cells();
  const double near_spacing_m = spacing_m(waypoints);
  const double radius_m = reach_m(near_spacing_m);
  const auto lattice = [&](double step_m) {
    return lattice_near(request_.water, cells.part(), waypoints, radius_m, step_m, rng);
  };
  const double step_m =
      std::min(kTargetSpacing * near_spacing_m, std::sqrt(cells.area_m2() / kMaxTargets));
  Path targets = lattice(step_m);
  if (const double excess = static_cast<double>(targets.size()) / kMaxTargets; excess > 1) {
    targets = lattice(step_m * std::sqrt(excess));
  }
  return neighbourhood(std::move(targets), waypoints, radius_m, near_spacing_m);
}

}  // namespace flotilla::horizon
