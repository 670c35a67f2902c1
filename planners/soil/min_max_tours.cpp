// The multi-chromosome genetic algorithm of "Active Learning for Efficient Soil Monitoring in Large
// Terrain with Heterogeneous Sensor Network" (2023), section 4.3.3, with the cost of its
// equation 4.

#include "planners/soil/min_max_tours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace flotilla::soil {
namespace {

using Chromosome = std::vector<int>;

/// Finite, so that one impossible leg is better than two.
constexpr double kNoWayM = 1e9;

double squared(double value) { return value * value; }

struct Individual {
  TourSet tours;
  Chromosome unvisited;
  double cost = 0;
};

class Breeder {
 public:
  Breeder(const TourProblem& problem, Rng& rng) : problem_(problem), rng_(rng) {
    std::vector<double> utility = problem.utility;
    std::ranges::sort(utility);
    const auto spare = static_cast<std::ptrdiff_t>(utility.size() - problem.visits);
    least_missed_ = std::accumulate(utility.begin(), utility.begin() + spare, 0.0);
    missed_span_ = std::accumulate(utility.end() - spare, utility.end(), 0.0) - least_missed_;
  }

  /// In each random group, the best lives on and its mutants replace the rest.
  TourSet evolve(int generations) {
    constexpr std::size_t kGroup = 8;
    constexpr std::size_t kGroups = 6;
    std::vector<Individual> population(kGroup * kGroups);
    for (Individual& one : population) one = clustered();
    for (Individual& one : population) one.cost = cost(one);
    for (int generation = 0; generation < generations; ++generation) {
      for (std::size_t i = 1; i < population.size(); ++i)
        std::swap(population[i], population[rng_.below(i + 1)]);
      for (std::size_t first = 0; first < population.size(); first += kGroup) {
        const std::span group = std::span(population).subspan(first, kGroup);
        std::swap(group[0], *std::ranges::min_element(group, {}, &Individual::cost));
        for (Individual& child : group.subspan(1)) {
          child = group[0];
          do mutate(child);
          while (rng_.chance(0.5));
          child.cost = cost(child);
        }
      }
    }
    return std::ranges::min_element(population, {}, &Individual::cost)->tours;
  }

 private:
  /// The cost of going on to `site` from the end of `tour`.
  [[nodiscard]] double leg_m(const Salesman& salesman, std::span<const int> tour, int site) const {
    return std::min(kNoWayM,
                    tour.empty()
                        ? salesman.from_start_m[site]
                        : (*salesman.between_m)[tour.back() * problem_.utility.size() + site]);
  }

  [[nodiscard]] double length_m(const Salesman& salesman, std::span<const int> tour) const {
    double total_m =
        std::min(kNoWayM, tour.empty() ? salesman.start_to_end_m : salesman.to_end_m[tour.back()]);
    for (std::size_t i = 0; i < tour.size(); ++i)
      total_m += leg_m(salesman, tour.first(i), tour[i]);
    return total_m;
  }

  /// Clusters of the best candidates, grown round the salesmen: whoever would be free first takes
  /// its nearest neighbour. Chance stretches the times, so that no two individuals are alike.
  Individual clustered() {
    Individual one{TourSet(problem_.salesmen.size()), Chromosome(problem_.utility.size())};
    std::iota(one.unvisited.begin(), one.unvisited.end(), 0);
    std::vector<double> free_s;
    free_s.reserve(problem_.salesmen.size());
    for (const Salesman& salesman : problem_.salesmen) free_s.push_back(salesman.busy_s);
    for (std::size_t left = problem_.visits; left > 0; --left) {
      std::size_t taker = 0;
      std::size_t taken = 0;
      double soonest_s = HUGE_VAL;
      for (std::size_t who = 0; who < free_s.size(); ++who) {
        const Salesman& salesman = problem_.salesmen[who];
        const double s_per_m = rng_.uniform(0.7, 1.3) / salesman.speed_mps;
        for (std::size_t i = 0; i < left; ++i) {
          const double done_s = free_s[who] + salesman.dwell_s +
                                leg_m(salesman, one.tours[who], one.unvisited[i]) * s_per_m;
          if (done_s >= soonest_s) continue;
          soonest_s = done_s;
          taker = who;
          taken = i;
        }
      }
      free_s[taker] = soonest_s;
      one.tours[taker].push_back(one.unvisited[taken]);
      one.unvisited.erase(one.unvisited.begin() + static_cast<std::ptrdiff_t>(taken));
    }
    return one;
  }

  /// Neither term has a unit: the error runs from 0 to 1 over all choices of candidates, and the
  /// travel grows by 1 as the time doubles.
  [[nodiscard]] double cost(const Individual& one) const {
    // Tours short of the longest count too, by a norm that prefers them to share the work evenly.
    constexpr double kShareOfOthers = 0.25;
    constexpr double kLeastWeight = 1e-6;
    double longest_s = 0;
    double eighth_powers = 0;
    double overdrawn_m = 0;
    for (std::size_t who = 0; who < one.tours.size(); ++who) {
      const Salesman& salesman = problem_.salesmen[who];
      const double tour_m = length_m(salesman, one.tours[who]);
      const double done_s = salesman.busy_s + tour_m / salesman.speed_mps +
                            salesman.dwell_s * static_cast<double>(one.tours[who].size());
      longest_s = std::max(longest_s, done_s);
      eighth_powers += squared(squared(squared(done_s)));
      overdrawn_m += std::max(tour_m - salesman.range_m, 0.0);
    }
    double missed = -least_missed_;
    for (const int site : one.unvisited) missed += problem_.utility[site];
    const double error = missed_span_ > 1e-9 ? missed / missed_span_ : 0;
    const double travel =
        std::log2(1 + longest_s + kShareOfOthers * std::pow(eighth_powers, 0.125));
    return overdrawn_m + problem_.error_weight * error +
           std::max(1 - problem_.error_weight, kLeastWeight) * travel;
  }

  /// A stretch of the tour, which may be empty.
  std::pair<Chromosome::iterator, Chromosome::iterator> stretch(Chromosome& tour) {
    const std::size_t one = rng_.below(tour.size() + 1);
    const std::size_t other = rng_.below(tour.size() + 1);
    return {tour.begin() + static_cast<std::ptrdiff_t>(std::min(one, other)),
            tour.begin() + static_cast<std::ptrdiff_t>(std::max(one, other))};
  }

  void mutate(Individual& one) {
    Chromosome& tour = one.tours[rng_.below(one.tours.size())];
    Chromosome& other = one.tours[rng_.below(one.tours.size())];
    const auto [first, last] = stretch(tour);
    switch (rng_.below(5)) {
      case 0:  // Flip.
        return std::reverse(first, last);
      case 1:  // Slide.
        if (first != last) std::rotate(first, first + 1, last);
        return;
      case 2:
        return hand_over(tour, other);
      case 3:
        return cross_over(tour, other);
      default:  // Visit another candidate.
        if (tour.empty() || one.unvisited.empty()) return;
        int& visited = tour[rng_.below(tour.size())];
        std::swap(visited, one.unvisited[rng_.below(one.unvisited.size())]);
    }
  }

  void hand_over(Chromosome& from, Chromosome& to) {
    if (from.empty()) return;
    const auto given = from.begin() + static_cast<std::ptrdiff_t>(rng_.below(from.size()));
    const int site = *given;
    from.erase(given);
    to.insert(to.begin() + static_cast<std::ptrdiff_t>(rng_.below(to.size() + 1)), site);
  }

  /// Two tours exchange a stretch each.
  void cross_over(Chromosome& mine, Chromosome& yours) {
    if (&mine == &yours) return;
    const auto [my_first, my_last] = stretch(mine);
    const auto [your_first, your_last] = stretch(yours);
    const Chromosome given(my_first, my_last);
    mine.insert(mine.erase(my_first, my_last), your_first, your_last);
    yours.insert(yours.erase(your_first, your_last), given.begin(), given.end());
  }

  const TourProblem& problem_;
  Rng& rng_;
  double least_missed_ = 0;
  double missed_span_ = 0;
};

}  // namespace

TourSet min_max_tours(const TourProblem& problem, int generations, Rng& rng) {
  return Breeder(problem, rng).evolve(generations);
}

}  // namespace flotilla::soil
