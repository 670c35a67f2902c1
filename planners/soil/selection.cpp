// Section 4.3.2 of "Active Learning for Efficient Soil Monitoring in Large Terrain with
// Heterogeneous Sensor Network" (2023).

#include "planners/soil/selection.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planners/parts/routing.hpp"

namespace flotilla::soil {
namespace {

/// The standard error at each place, as a share of the readings' deviation.
std::vector<double> standard_errors(const PlanRequest& request, std::span<const Point> places) {
  std::vector<double> errors(places.size());
  const auto parameters = static_cast<double>(request.models.size());
  for (std::size_t parameter = 0; parameter < request.models.size(); ++parameter) {
    const Model& model = request.models.model(parameter);
    const std::vector<double> sd = model.predict({places, {&request.time_s, 1}}).sd;
    const double scale = model.summary().scale;
    for (std::size_t i = 0; i < places.size(); ++i) errors[i] += sd[i] / scale / parameters;
  }
  return errors;
}

/// The parameters' joint entropy at each place once `planned` are measured, as the deviation of
/// one normal variable with their mean entropy.
std::vector<double> entropies(const PlanRequest& request, std::span<const Point> places,
                              std::span<const Point> planned) {
  std::vector<double> products(places.size(), 1);
  const std::span now(&request.time_s, 1);
  const double share = 1 / static_cast<double>(request.models.size());
  for (std::size_t parameter = 0; parameter < request.models.size(); ++parameter) {
    const Model& model = request.models.model(parameter);
    const std::vector<double> sd =
        planned.empty() ? model.predict({places, now}).sd
                        : model.conditioned_on({planned, now})->predict({places, now}).sd;
    const double scale = model.summary().scale;
    for (std::size_t i = 0; i < places.size(); ++i) products[i] *= std::pow(sd[i] / scale, share);
  }
  return products;
}

}  // namespace

std::vector<OptionSpec> selector_options(std::vector<OptionSpec> own) {
  using Type = OptionSpec::Type;
  own.insert(own.begin(),
             {{.name = "select",
               .default_value = "entropy",
               .help = "What makes a place worth measuring",
               .choices = {"error", "entropy", "random"}},
              {"suppress_m", Type::kNumber, "",
               "Places of one round keep this far apart; unset, half the samples' spacing", 0, 1e7},
              {"sites_each", Type::kInteger, "3", "Places in a round, for each vehicle", 1, 200}});
  return own;
}

Selector::Selector(const Options& options)
    : criterion_(options.text("select") == "error"     ? Criterion::kError
                 : options.text("select") == "entropy" ? Criterion::kEntropy
                                                       : Criterion::kRandom),
      suppress_m_(options.has("suppress_m") ? options.number("suppress_m") : -1),
      sites_each_(options.integer("sites_each")) {}

std::size_t Selector::round_size(const PlanRequest& request) const {
  constexpr std::size_t kLargestRound = 200;
  return std::min(sites_each_ * request.boats.size(), kLargestRound);
}

std::vector<Candidate> Selector::select(const PlanRequest& request, std::span<const Point> pool,
                                        std::size_t count) const {
  count = std::min(count, pool.size());
  std::vector<Candidate> chosen;
  if (is_random()) {
    for (const Point place : pool.first(count)) chosen.push_back({place, 1});
    return chosen;
  }
  const double spacing_m =
      std::sqrt(request.water.area_m2() / static_cast<double>(request.samples.size() + count + 1));
  const double suppress_m = suppress_m_ < 0 ? spacing_m / 2 : suppress_m_;

  // A suppressed place is taken only when no other is left.
  enum Standing : char { kTaken, kSuppressed, kFree };
  std::vector<Standing> standing(pool.size(), kFree);
  const auto suppress_round = [&](Point maximum) {
    for (std::size_t i = 0; i < pool.size(); ++i) {
      if (distance_m(pool[i], maximum) < suppress_m)
        standing[i] = std::min(standing[i], kSuppressed);
    }
  };
  Path planned = goals_under_way(request);
  std::ranges::for_each(planned, suppress_round);
  std::vector<double> utility;
  if (criterion_ == Criterion::kError) utility = standard_errors(request, pool);
  while (chosen.size() < count) {
    if (criterion_ == Criterion::kEntropy) utility = entropies(request, pool, planned);
    std::size_t best = 0;
    for (std::size_t i = 1; i < pool.size(); ++i) {
      if (std::pair(standing[i], utility[i]) > std::pair(standing[best], utility[best])) best = i;
    }
    chosen.push_back({pool[best], utility[best]});
    planned.push_back(pool[best]);
    standing[best] = kTaken;
    suppress_round(pool[best]);
  }
  return chosen;
}

Path goals_under_way(const PlanRequest& request) {
  Path goals;
  for (const BoatView& boat : request.boats) {
    if (boat.asking) continue;
    for (const Point stop : stops_of(boat.task))
      goals.push_back(request.workspace_of(boat).place_measured_at(stop));
  }
  return goals;
}

bool is_measured(const PlanRequest& request, Point place) {
  return !request.sites.empty() && std::ranges::find(request.sites, place) == request.sites.end();
}

Path open_places(const PlanRequest& request, Rng& rng) {
  constexpr std::size_t kMostPlaces = 1000;
  const std::span<const Point> all = request.sites.empty() ? request.water.nodes() : request.sites;
  const Path goals = goals_under_way(request);
  const auto is_open = [&](Point place) {
    return std::ranges::count(goals, place) == 0 &&
           std::ranges::any_of(request.boats, [&](const BoatView& boat) {
             if (!may_reach(request.goal, boat, place)) return false;
             const Workspace& area = request.workspace_of(boat);
             const std::optional<Point> stop = area.stop_for(place);
             return stop && area.part_of(*stop) == area.part_of(boat.position);
           });
  };
  Path open;
  for (Path left(all.begin(), all.end()); !left.empty() && open.size() < kMostPlaces;
       left.pop_back()) {
    std::swap(left[rng.below(left.size())], left.back());
    if (is_open(left.back())) open.push_back(left.back());
  }
  return open;
}

std::vector<double> costs_m(const PlanRequest& request, const BoatView& boat, Point from,
                            std::span<const Point> places) {
  const Workspace& workspace = request.workspace_of(boat);
  Path stops;
  std::vector<std::size_t> reached;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::optional<Point> stop = workspace.stop_for(places[i]);
    if (!stop) continue;
    stops.push_back(*stop);
    reached.push_back(i);
  }
  const std::vector<double> to_stops = workspace.travel_costs_m(from, stops);
  std::vector<double> costs(places.size(), HUGE_VAL);
  for (std::size_t i = 0; i < reached.size(); ++i) costs[reached[i]] = to_stops[i];
  return costs;
}

std::vector<double> costs_home_m(const PlanRequest& request, const BoatView& boat,
                                 std::span<const Point> places) {
  if (!request.goal.must_return) return std::vector<double>(places.size());
  return costs_m(request, boat, boat.home, places);  // A way costs the same in both directions.
}

std::vector<double> bids_m(const PlanRequest& request, const BoatView& boat,
                           std::span<const Point> places) {
  std::vector<double> bids = costs_m(request, boat, boat.position, places);
  const std::vector<double> home_m = costs_home_m(request, boat, places);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (bids[i] + home_m[i] > boat.range_left_m) bids[i] = HUGE_VAL;
  }
  return bids;
}

Task own_choice(const PlanRequest& request, const BoatView& boat, const Selector& selector,
                Path& pool) {
  constexpr std::size_t kFew = 3;
  const std::vector<double> bids = bids_m(request, boat, pool);
  Path affordable;
  for (std::size_t i = 0; i < pool.size(); ++i) {
    if (std::isfinite(bids[i])) affordable.push_back(pool[i]);
  }
  if (affordable.empty()) return Retire{};
  const auto in_pool = [&](const Candidate& one) { return std::ranges::find(pool, one.place); };
  const Candidate nearest =
      std::ranges::min(selector.select(request, affordable, kFew), {},
                       [&](auto& one) { return bids[in_pool(one) - pool.begin()]; });
  pool.erase(in_pool(nearest));
  return FollowRoute{{{nearest.place}}};
}

}  // namespace flotilla::soil
