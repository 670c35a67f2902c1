#include "planners/parts/fusion.hpp"

#include <algorithm>
#include <cmath>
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

struct Climber {
  Point place;
  double value = 0;
  double stride_m = 0;
};

/// The best few of the region's places that are not neighbours, so that each has its own hill.
std::vector<Climber> starts(const Region& region, const Objective& objective) {
  constexpr std::size_t kMostStarts = 5;
  constexpr double kSpacingsApart = 4;
  std::vector<double> values = objective(region.places);
  std::vector<Climber> climbers;
  while (climbers.size() < kMostStarts) {
    const auto best = std::ranges::max_element(values);
    if (*best == -HUGE_VAL && !climbers.empty()) break;
    const Point place = region.places[best - values.begin()];
    climbers.push_back({place, *best, region.spacing_m});
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Point offset = (region.places[i] - place) * (1 / (kSpacingsApart * region.spacing_m));
      if (dot(offset, offset) < 1) values[i] = -HUGE_VAL;
    }
  }
  return climbers;
}

/// Each climber tries a ring of places, all in one batch, and shortens its stride if none is
/// better.
void climb(std::vector<Climber>& climbers, const Region& region, const Objective& objective,
           Rng& rng) {
  constexpr int kDirections = 12;
  const Point turn = unit_vector(2 * std::numbers::pi / kDirections);
  std::vector<Point> trials;
  std::vector<Climber*> tried_by;
  for (Climber& climber : climbers) {
    Point step = unit_vector(rng.uniform(0, 2 * std::numbers::pi)) * climber.stride_m;
    for (int direction = 0; direction < kDirections; ++direction) {
      step = {step.x * turn.x - step.y * turn.y, step.x * turn.y + step.y * turn.x};
      if (!region.contains(climber.place + step)) continue;
      trials.push_back(climber.place + step);
      tried_by.push_back(&climber);
    }
  }
  const std::vector<Climber> before = climbers;
  const std::vector<double> values = trials.empty() ? std::vector<double>{} : objective(trials);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (values[i] > tried_by[i]->value)
      *tried_by[i] = {trials[i], values[i], tried_by[i]->stride_m};
  }
  for (std::size_t i = 0; i < climbers.size(); ++i) {
    if (climbers[i].place == before[i].place) climbers[i].stride_m /= 2;
  }
}

Box bounds_of(const Region& region) {
  const auto [west, east] = std::ranges::minmax(region.places, {}, &Point::x);
  const auto [south, north] = std::ranges::minmax(region.places, {}, &Point::y);
  const Point margin = Point{1, 1} * (2 * region.spacing_m);
  return {Point{west.x, south.y} - margin, Point{east.x, north.y} + margin};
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
  constexpr int kRoundsForAll = 7;
  constexpr int kMostRounds = 24;
  // A region of a few places belongs to a dense fleet, and is small beside any length scale.
  const double finest_m = region.spacing_m / (region.places.size() > 8 ? 100 : 4);
  std::vector<Climber> climbers = starts(region, objective);
  for (int round = 1; round <= kMostRounds; ++round) {
    climb(climbers, region, objective, rng);
    std::ranges::stable_sort(climbers, std::greater{}, &Climber::value);
    if (round == kRoundsForAll) climbers.resize(std::min<std::size_t>(climbers.size(), 2));
    if (std::ranges::max(climbers, {}, &Climber::stride_m).stride_m < finest_m) break;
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
