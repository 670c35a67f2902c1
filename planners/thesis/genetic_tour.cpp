// The genetic tour of Arzamendia and others (2019), as Peralta (2022) adapts it in section 5.6.

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/water/launches.hpp"
#include "planners/parts/memory_messages.hpp"
#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"
#include "planners/thesis/memory.pb.h"
#include "planners/thesis/step.hpp"

namespace flotilla {
namespace {

using Order = std::vector<int>;

/// Evolves the order of visiting beacons round the shore that sweeps the most water.
class TourBreeder {
 public:
  TourBreeder(const WaterMap& water, Path beacons, double swath_m, Rng& rng)
      : beacons_(std::move(beacons)), swath_m_(swath_m), rng_(rng) {
    for (const Point from : beacons_) {
      for (const Point to : beacons_) {
        swept_m_.push_back(water.is_clear(from, to) ? distance_m(from, to) : 0);
      }
    }
  }

  Path evolve(int generations) {
    constexpr std::size_t kPopulation = 50;
    std::vector<std::pair<double, Order>> ranked;
    const auto add = [&](Order order) { ranked.emplace_back(swept_m2(order), std::move(order)); };
    while (ranked.size() < kPopulation) add(shuffled());
    for (int generation = 0; generation < generations; ++generation) {
      for (std::size_t born = 0; born < kPopulation; ++born) {
        const Order& mother = ranked[rng_.below(kPopulation)].second;
        add(child_of(mother, ranked[rng_.below(kPopulation)].second));
      }
      std::ranges::sort(ranked, std::greater{});
      ranked.resize(kPopulation);
    }
    Path tour;
    for (const int beacon : ranked.front().second) tour.push_back(beacons_[beacon]);
    return tour;
  }

 private:
  /// A leg over land sweeps nothing, and each crossing of two legs is swept twice.
  [[nodiscard]] double swept_m2(const Order& order) const {
    std::vector<std::pair<int, int>> legs;
    double total_m = 0;
    int crossings = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const auto [low, high] = std::minmax(order[i], order[(i + 1) % order.size()]);
      total_m += swept_m_[low * order.size() + high];
      // Beacons are numbered round the shore, so two legs cross when their ends alternate.
      for (const auto& [a, b] : legs) {
        crossings += (a - low) * (a - high) * (b - low) * (b - high) < 0 ? 1 : 0;
      }
      legs.emplace_back(low, high);
    }
    return (total_m - crossings * swath_m_) * swath_m_;
  }

  Order shuffled() {
    Order order(beacons_.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[rng_.below(i + 1)]);
    return order;
  }

  /// Order crossover (Davis, 1985), then a stretch may be reversed.
  Order child_of(const Order& mother, const Order& father) {
    constexpr double kMutationProbability = 0.2;
    const auto stretch = [&](const Order& order) {
      const std::size_t first = rng_.below(order.size());
      return std::pair{first, first + 1 + rng_.below(order.size() - first)};
    };
    const auto [first, last] = stretch(mother);
    Order child(mother.begin() + first, mother.begin() + last);
    for (const int beacon : father) {
      if (std::ranges::find(child, beacon) == child.end()) child.push_back(beacon);
    }
    if (rng_.chance(kMutationProbability)) {
      const auto [from, to] = stretch(child);
      std::reverse(child.begin() + from, child.begin() + to);
    }
    return child;
  }

  Path beacons_;
  std::vector<double> swept_m_;  ///< For each pair of beacons.
  double swath_m_;
  Rng& rng_;
};

struct TourMemory {
  Path tour;
  Tours headings;  ///< For each boat, the one beacon that it makes for.

  static TourMemory load(const std::string& saved) {
    if (is_text_memory(saved)) {  // The tour was under the name "".
      TourMemory loaded{{}, load_tours(saved)};
      loaded.tour = loaded.headings[""];
      loaded.headings.erase("");
      return loaded;
    }
    memory::GeneticTourState state;
    load_memory(saved, state);
    return {from_memory(state.tour()), from_memory(state.headings())};
  }

  [[nodiscard]] std::string save() const {
    memory::GeneticTourState state;
    *state.mutable_tour() = to_memory(tour);
    *state.mutable_headings() = to_memory(headings);
    return save_memory(state);
  }
};

class GeneticTour final : public Planner {
 public:
  explicit GeneticTour(const Options& options)
      : beacons_(options.integer("beacons")),
        generations_(options.integer("generations")),
        lambda_(options.number("lambda")) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    TourMemory memory = TourMemory::load(request.memory);
    Path& tour = memory.tour;
    if (tour.empty()) tour = evolve_tour(request.water, rng);
    Plan plan = answer_each(request, [&](std::size_t index) -> Task {
      const BoatView& boat = request.boats[index];
      if (is_newcomer(boat)) return measure_here(boat);
      Path& heading = memory.headings[boat.name];
      if (heading.empty()) heading = {first_beacon(request, tour, index)};
      return next_stop(request, boat, tour, heading.front());
    });
    plan.memory = memory.save();
    return plan;
  }

 private:
  Path evolve_tour(const WaterMap& water, Rng& rng) const {
    constexpr double kSwathsAcross = 400;  // 20 m on Ypacaraí.
    Path beacons;
    for (int i = 0; i < beacons_; ++i) {
      beacons.push_back(along_shore(water, 0, static_cast<double>(i) / beacons_));
    }
    const double swath_m = std::sqrt(water.area_m2()) / kSwathsAcross;
    return TourBreeder(water, std::move(beacons), swath_m, rng).evolve(generations_);
  }

  /// The boats divide the tour in its order, and each joins its own stretch where that is nearest.
  static Point first_beacon(const PlanRequest& request, const Path& tour, std::size_t boat) {
    const std::size_t boats = request.boats.size();
    const auto stretch = std::span(tour).subspan(boat * tour.size() / boats,
                                                 std::max<std::size_t>(tour.size() / boats, 1));
    return std::ranges::min(stretch, {}, [&](Point beacon) {
      return distance_m(beacon, request.boats[boat].position);
    });
  }

  /// One step along the tour, moving `heading` on past each beacon that the step passes.
  FollowRoute next_stop(const PlanRequest& request, const BoatView& boat, const Path& tour,
                        Point& heading) const {
    const double step_m = thesis_step_m(request, boat, lambda_);
    Path way = way_towards(request.water, boat.position, heading);
    auto next = static_cast<std::size_t>(std::ranges::find(tour, heading) - tour.begin());
    for (std::size_t passed = 0; passed < tour.size() && path_length_m(way) < step_m; ++passed) {
      heading = tour[++next % tour.size()];
      const Path leg = way_towards(request.water, way.back(), heading);
      way.insert(way.end(), leg.begin() + 1, leg.end());
    }
    return stops_along(way, step_m, 1);
  }

  int beacons_;
  int generations_;
  double lambda_;
};

const PlannerRegistry::Add kGeneticTour({
    .name = "genetic-tour",
    .summary = "Criss-crosses between shore points, in an order found by a genetic algorithm",
    .model = "thesis",
    .options = {{"beacons", OptionSpec::Type::kInteger, "60", "Points round the shore", 3, 200},
                {"generations", OptionSpec::Type::kInteger, "100", "Of 50 tours each", 1, 10'000},
                lambda_option("0.5")},
    .make = make_planner_from<GeneticTour>,
});

}  // namespace
}  // namespace flotilla
