#include "planners/parts/fusion.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <utility>

#include "core/optimise/nsga2.hpp"

namespace flotilla {
namespace {

template <class Combine>
Objective combined(std::vector<Objective> objectives, Combine combine) {
  return [objectives = std::move(objectives), combine](std::span<const Point> places) {
    std::vector<double> values = objectives.front()(places);
    for (std::size_t i = 1; i < objectives.size(); ++i) {
      std::ranges::transform(values, objectives[i](places), values.begin(), combine);
    }
    return values;
  };
}

Box bounds_of(const Region& region) {
  const auto [west, east] = std::ranges::minmax(region.places, {}, &Point::x);
  const auto [south, north] = std::ranges::minmax(region.places, {}, &Point::y);
  const Point margin = Point{1, 1} * (2 * region.spacing_m);
  return {Point{west.x, south.y} - margin, Point{east.x, north.y} + margin};
}

struct Climber {
  Point place;
  double value = 0;
  double stride_m = 0;
};

bool are_within(Point a, Point b, double radius_m) {
  return dot(a - b, a - b) < radius_m * radius_m;
}

/// The best `count` of the places that are `apart_m` from each other, so that each has its own
/// hill.
std::vector<Climber> peaks(std::span<const Point> places, const Objective& objective,
                           std::size_t count, double apart_m) {
  std::vector<double> values = objective(places);
  std::vector<Climber> found;
  while (found.size() < count) {
    const auto best = std::ranges::max_element(values);
    if (*best == -HUGE_VAL && !found.empty()) break;
    found.push_back({places[best - values.begin()], *best});
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (are_within(places[i], found.back().place, apart_m)) values[i] = -HUGE_VAL;
    }
  }
  return found;
}

/// The places of a large region that lie near a peak of a coarser lattice.
std::vector<Point> promising_places(const Region& region, const Objective& objective) {
  constexpr std::size_t kFewestToThin = 300;
  constexpr std::size_t kCoarsePeaks = 8;
  if (region.places.size() < kFewestToThin) return region.places;
  const double coarse_m = 2.5 * region.spacing_m;
  const Box box = bounds_of(region);
  const auto steps = [&](double length_m) { return static_cast<std::size_t>(length_m / coarse_m); };
  const std::size_t columns = steps(box.max.x - box.min.x) + 1;
  std::vector<bool> taken(columns * (steps(box.max.y - box.min.y) + 1));
  std::vector<Point> places;
  for (const Point place : region.places) {
    auto square = taken[steps(place.y - box.min.y) * columns + steps(place.x - box.min.x)];
    if (!square) places.push_back(place);
    square = true;
  }
  const std::vector<Climber> coarse = peaks(places, objective, kCoarsePeaks, 2 * coarse_m);
  places.clear();
  std::ranges::copy_if(region.places, std::back_inserter(places), [&](Point place) {
    return std::ranges::any_of(
        coarse, [&](const Climber& peak) { return are_within(place, peak.place, 1.5 * coarse_m); });
  });
  return places;
}

/// The last place inside the region on the way from one inside it to one outside.
Point edge_between(const Region& region, Point inside, Point outside) {
  constexpr int kHalvings = 5;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const Point middle = between(inside, outside, 0.5);
    (region.contains(middle) ? inside : outside) = middle;
  }
  return inside;
}

/// Where to go from the centre of a ring of scored places: to the best of them or, if that is
/// outside the region, to where the ring crosses the edge. The best goal is usually on a shore, and
/// only a step right along it is an improvement.
Path moves_on(std::span<const Point> ring, std::span<const double> values, const Region& region) {
  const std::size_t best = std::ranges::max_element(values) - values.begin();
  if (region.contains(ring[best])) return {ring[best]};
  Path moves;
  for (const std::size_t turn : {std::size_t{1}, ring.size() - 1}) {
    for (std::size_t last = best, steps = 0; steps < ring.size() / 2; ++steps) {
      const std::size_t next = (last + turn) % ring.size();
      if (region.contains(ring[next])) {
        moves.push_back(edge_between(region, ring[next], ring[last]));
        break;
      }
      last = next;
    }
  }
  return moves;
}

/// One round of a pattern search. A climber that finds nothing better shortens its stride.
void climb(std::vector<Climber>& climbers, const Region& region, const Objective& objective,
           Rng& rng) {
  constexpr std::size_t kRing = 6;
  Path rings;
  for (const Climber& climber : climbers) {
    const double offset = rng.uniform();
    for (std::size_t i = 0; i < kRing; ++i) {
      const Point step =
          unit_vector(2 * std::numbers::pi * (static_cast<double>(i) + offset) / kRing);
      rings.push_back(climber.place + step * climber.stride_m);
    }
  }
  const std::vector<double> ring_values = objective(rings);
  const std::vector<Climber> before = climbers;
  Path moves;
  std::vector<std::size_t> movers;
  for (std::size_t i = 0; i < climbers.size(); ++i) {
    const auto values = std::span(ring_values).subspan(i * kRing, kRing);
    climbers[i].stride_m /= 2;
    if (std::ranges::max(values) <= climbers[i].value) continue;
    std::ranges::copy(moves_on(std::span(rings).subspan(i * kRing, kRing), values, region),
                      std::back_inserter(moves));
    movers.resize(moves.size(), i);
  }
  if (moves.empty()) return;
  const std::vector<double> values = objective(moves);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    Climber& climber = climbers[movers[i]];
    if (values[i] > climber.value) climber = {moves[i], values[i], before[movers[i]].stride_m};
  }
}

}  // namespace

Objective coupled(std::vector<Objective> objectives) {
  return combined(std::move(objectives), std::plus{});
}

Objective decoupled(std::vector<Objective> objectives) {
  return combined(std::move(objectives), [](double a, double b) { return std::max(a, b); });
}

Objective masked(Objective objective, Point centre, double step_m) {
  return [objective = std::move(objective), centre, step_m](std::span<const Point> places) {
    std::vector<double> values = objective(places);
    for (std::size_t i = 0; i < places.size(); ++i) {
      values[i] *= std::exp(-distance_m(places[i], centre) / step_m);
    }
    return values;
  };
}

Point best_place(const Region& region, const Objective& objective, Rng& rng) {
  constexpr std::size_t kStarts = 5;
  constexpr int kRoundsForAll = 4;
  // A region of a few places belongs to a dense fleet, and is small beside any length scale.
  const int rounds = region.places.size() > 8 ? 24 : 3;
  std::vector<Climber> climbers =
      peaks(promising_places(region, objective), objective, kStarts, 3 * region.spacing_m);
  for (Climber& climber : climbers) climber.stride_m = region.spacing_m / 2;
  for (int round = 1; round <= rounds; ++round) {
    climb(climbers, region, objective, rng);
    std::ranges::stable_sort(climbers, std::greater{}, &Climber::value);
    if (round == kRoundsForAll) climbers.resize(std::min<std::size_t>(climbers.size(), 2));
    if (std::ranges::max(climbers, {}, &Climber::stride_m).stride_m < region.spacing_m / 100) break;
  }
  return climbers.front().place;
}

Point nearest_pareto_place(const Region& region, std::span<const Objective> objectives, Point from,
                           const ParetoSearch& search, Rng& rng) {
  const auto place_of = [](const Individual& one) { return Point{one.genes[0], one.genes[1]}; };
  const Box box = bounds_of(region);
  Nsga2Problem problem{.lower = {box.min.x, box.min.y}, .upper = {box.max.x, box.max.y}};
  for (int i = 0; i < search.population; ++i) {
    const Point start = region.places[rng.below(region.places.size())];
    problem.starts.push_back({start.x, start.y});
  }
  problem.is_feasible = [&](const Individual& one) { return region.contains(place_of(one)); };
  problem.evaluate = [&](std::span<Individual> batch) {
    std::vector<Point> places(batch.size());
    std::ranges::transform(batch, places.begin(), place_of);
    for (const Objective& objective : objectives) {
      const std::vector<double> values = objective(places);
      for (std::size_t i = 0; i < batch.size(); ++i) batch[i].costs.push_back(-values[i]);
    }
  };
  const std::vector<Individual> front =
      nsga2(problem, {.population = search.population, .generations = search.generations}, rng);
  return place_of(std::ranges::min(
      front, {}, [&](const Individual& one) { return distance_m(place_of(one), from); }));
}

}  // namespace flotilla
