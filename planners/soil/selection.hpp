#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/options.hpp"
#include "core/planner.hpp"

namespace flotilla::soil {

struct Candidate {
  Point place;
  double utility = 0;  ///< The model's deviation there, as a share of the readings' deviation.
};

/// The options of a `Selector`, then `own`.
std::vector<OptionSpec> selector_options(std::vector<OptionSpec> own = {});

/// Chooses where a reading would teach the models most.
class Selector {
 public:
  explicit Selector(const Options& options);

  /// How many places the fleet is given at a time.
  [[nodiscard]] std::size_t round_size(const PlanRequest& request) const;
  /// Whether all places are worth the same to it.
  [[nodiscard]] bool is_random() const { return criterion_ == Criterion::kRandom; }

  /// Up to `count` of `pool`, best first, given that the boats under way will measure their goals.
  /// Ties go by the pool's order.
  [[nodiscard]] std::vector<Candidate> select(const PlanRequest& request,
                                              std::span<const Point> pool, std::size_t count) const;

 private:
  enum class Criterion { kError, kEntropy, kRandom };

  Criterion criterion_;
  double suppress_m_;  ///< Negative to suit the spacing of the samples.
  std::size_t sites_each_;
};

/// The goals of the boats that are not asking.
Path goals_under_way(const PlanRequest& request);

/// Whether `place` is a site that has been measured since it was chosen.
bool is_measured(const PlanRequest& request, Point place);

/// The places that are still to be had, in random order: the mission's unmeasured sites, or else
/// the map's nodes, less those under way and those that surely no boat can afford. Of very many it
/// gives a random thousand.
Path open_places(const PlanRequest& request, Rng& rng);

/// The boat's cost from `from` to each of `places`; infinity for one that it cannot measure.
std::vector<double> costs_m(const PlanRequest& request, const BoatView& boat, Point from,
                            std::span<const Point> places);
/// Its cost from each of `places` to the end of its work: home, unless it need not return.
std::vector<double> costs_home_m(const PlanRequest& request, const BoatView& boat,
                                 std::span<const Point> places);
/// Its cost from where it is; infinity also for a place that it cannot afford.
std::vector<double> bids_m(const PlanRequest& request, const BoatView& boat,
                           std::span<const Point> places);

/// For a boat that the fleet's plan has left with nothing: the nearest of the best few places that
/// it can afford, which leaves `pool`. With none, it retires.
Task own_choice(const PlanRequest& request, const BoatView& boat, const Selector& selector,
                Path& pool);

}  // namespace flotilla::soil
