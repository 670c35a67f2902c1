#include "core/optimise/nsga2.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

namespace flotilla {
namespace {

using Population = std::vector<Individual>;
using Front = std::vector<std::size_t>;

/// Efficient non-dominated sort (Zhang, Tian, Cheng and Jin, 2015): in lexicographic order nobody
/// dominates an earlier individual, so each goes to the first front with none that dominates it.
std::vector<Front> sort_into_fronts(const Population& all) {
  Front order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](auto a, auto b) { return all[a].costs < all[b].costs; });
  std::vector<Front> fronts;
  for (const std::size_t next : order) {
    const auto dominates_next = [&](std::size_t other) {
      return std::ranges::equal(all[other].costs, all[next].costs, std::less_equal{}) &&
             all[other].costs != all[next].costs;
    };
    auto front = std::ranges::partition_point(fronts, [&](const Front& members) {
      return std::any_of(members.rbegin(), members.rend(), dominates_next);
    });
    if (front == fronts.end()) front = fronts.emplace(front);
    front->push_back(next);
  }
  return fronts;
}

/// Orders a front by falling crowding distance.
void sort_by_crowding(Front& front, const Population& all) {
  std::vector<double> room(all.size());
  std::vector<std::pair<double, std::size_t>> by_cost;
  for (std::size_t objective = 0; objective < all[0].costs.size(); ++objective) {
    by_cost.clear();
    for (const std::size_t one : front) by_cost.emplace_back(all[one].costs[objective], one);
    std::ranges::sort(by_cost);
    room[by_cost.front().second] = room[by_cost.back().second] = HUGE_VAL;
    const double extent = by_cost.back().first - by_cost.front().first;
    for (std::size_t i = 1; extent > 0 && i + 1 < by_cost.size(); ++i) {
      room[by_cost[i].second] += (by_cost[i + 1].first - by_cost[i - 1].first) / extent;
    }
  }
  std::ranges::stable_sort(front, [&](auto a, auto b) { return room[a] > room[b]; });
}

/// The best `count`, best first, so that a tournament need only compare places in the result.
Population survivors(Population all, std::size_t count) {
  Population kept;
  std::vector<Front> fronts = sort_into_fronts(all);
  for (std::size_t rank = 0, placed = 0; rank < fronts.size() && placed < count; ++rank) {
    sort_by_crowding(fronts[rank], all);
    placed += fronts[rank].size();
  }
  for (const Front& front : fronts) {
    for (const std::size_t one : front) {
      if (kept.size() < count) kept.push_back(std::move(all[one]));
    }
  }
  return kept;
}

class Breeder {
 public:
  Breeder(const Nsga2Problem& problem, const Nsga2Options& options, Rng& rng)
      : problem_(problem), options_(options), rng_(rng) {}

  Population founders() {
    Population all;
    for (const std::vector<double>& genes : problem_.starts) all.push_back({genes});
    return fill(std::move(all), [&](Population& born) {
      Individual one{problem_.lower};
      for (std::size_t i = 0; i < one.genes.size(); ++i) {
        one.genes[i] = rng_.uniform(problem_.lower[i], problem_.upper[i]);
      }
      if (is_feasible(one)) born.push_back(std::move(one));
    });
  }

  Population children(const Population& parents) {
    return fill({}, [&](Population& born) {
      const std::vector<double>& mother = tournament(parents).genes;
      const std::vector<double>& father = tournament(parents).genes;
      Individual pair[] = {{mother}, {father}};
      if (rng_.chance(options_.crossover_probability)) cross(pair[0].genes, pair[1].genes);
      for (Individual& child : pair) {
        mutate(child.genes);
        const bool is_clone = child.genes == mother || child.genes == father;
        if (!is_clone && is_feasible(child)) born.push_back(std::move(child));
      }
    });
  }

 private:
  /// Breeds up to a whole population, giving up where few attempts succeed, and evaluates it.
  template <class Attempt>
  Population fill(Population born, Attempt attempt) {
    const auto size = static_cast<std::size_t>(options_.population);
    for (std::size_t tries = 0; tries < 2 * size && born.size() < size; ++tries) attempt(born);
    born.resize(std::min(born.size(), size));
    if (!born.empty()) problem_.evaluate(born);
    return born;
  }

  [[nodiscard]] bool is_feasible(const Individual& one) const {
    return !problem_.is_feasible || problem_.is_feasible(one);
  }

  const Individual& tournament(const Population& ranked) {
    const std::size_t first = rng_.below(ranked.size());
    return ranked[std::min(first, rng_.below(ranked.size()))];
  }

  /// Simulated binary crossover (Deb and Agrawal, 1995), on each gene with probability one half.
  void cross(std::vector<double>& a, std::vector<double>& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (rng_.chance(0.5)) continue;
      const double u = rng_.uniform();
      const double spread =
          std::pow(u < 0.5 ? 2 * u : 1 / (2 - 2 * u), 1 / (options_.crossover_eta + 1));
      const double middle = (a[i] + b[i]) / 2;
      const double half = (rng_.chance(0.5) ? spread : -spread) * (a[i] - b[i]) / 2;
      a[i] = std::clamp(middle + half, problem_.lower[i], problem_.upper[i]);
      b[i] = std::clamp(middle - half, problem_.lower[i], problem_.upper[i]);
    }
  }

  /// Polynomial mutation (Deb and Goyal, 1996).
  void mutate(std::vector<double>& genes) {
    for (std::size_t i = 0; i < genes.size(); ++i) {
      if (!rng_.chance(options_.mutation_probability)) continue;
      const double size = 1 - std::pow(rng_.uniform(), 1 / (options_.mutation_eta + 1));
      const double shift =
          (rng_.chance(0.5) ? size : -size) * (problem_.upper[i] - problem_.lower[i]);
      genes[i] = std::clamp(genes[i] + shift, problem_.lower[i], problem_.upper[i]);
    }
  }

  const Nsga2Problem& problem_;
  const Nsga2Options& options_;
  Rng& rng_;
};

}  // namespace

std::vector<Individual> nsga2(const Nsga2Problem& problem, const Nsga2Options& options, Rng& rng) {
  Breeder breeder(problem, options, rng);
  Population all = survivors(breeder.founders(), options.population);
  if (all.empty()) return all;
  for (int generation = 1; generation < options.generations; ++generation) {
    std::ranges::move(breeder.children(all), std::back_inserter(all));
    all = survivors(std::move(all), options.population);
  }
  all.resize(sort_into_fronts(all).front().size());  // Survivors come best first.
  return all;
}

}  // namespace flotilla
