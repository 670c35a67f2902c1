#include "core/optimise/assignment.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace flotilla {
namespace {

constexpr std::size_t kNobody = SIZE_MAX;

/// Pads the table to at least a job a worker, and prices each forbidden pair so high that no
/// saving among the others pays for one more of them.
CostTable completed(CostTable costs) {
  double total = 1;
  for (const std::vector<double>& row : costs) {
    double largest = 0;
    for (const double cost : row) {
      if (std::isfinite(cost)) largest = std::max(largest, std::abs(cost));
    }
    total += largest;
  }
  for (std::vector<double>& row : costs) {
    row.resize(std::max(row.size(), costs.size()), HUGE_VAL);
    for (double& cost : row) cost = std::isfinite(cost) ? cost : 2 * total;
  }
  return costs;
}

/// A cheapest matching of the workers added so far, with the prices that prove it so.
class Hungarian {
 public:
  explicit Hungarian(CostTable costs)
      : costs_(std::move(costs)),
        jobs_(costs_.front().size()),
        wages_(costs_.size()),
        prices_(jobs_ + 1),
        holders_(jobs_ + 1, kNobody) {}

  /// Dijkstra's search from a spare job, which the newcomer holds, to the nearest free one.
  void add(std::size_t newcomer) {
    std::vector<double> slack(jobs_ + 1, HUGE_VAL);
    std::vector<std::size_t> previous(jobs_ + 1);
    std::vector<bool> reached(jobs_ + 1);
    std::size_t job = jobs_;
    holders_[job] = newcomer;
    while (holders_[job] != kNobody) {
      reached[job] = true;
      const std::size_t worker = holders_[job];
      std::size_t nearest = kNobody;
      for (std::size_t other = 0; other < jobs_; ++other) {
        if (reached[other]) continue;
        const double reduced = costs_[worker][other] - wages_[worker] - prices_[other];
        if (reduced < slack[other]) {
          slack[other] = reduced;
          previous[other] = job;
        }
        if (nearest == kNobody || slack[other] < slack[nearest]) nearest = other;
      }
      reprice(slack[nearest], reached, slack);
      job = nearest;
    }
    for (; job != jobs_; job = previous[job]) holders_[job] = holders_[previous[job]];
  }

  [[nodiscard]] std::size_t holder(std::size_t job) const { return holders_[job]; }

 private:
  void reprice(double change, const std::vector<bool>& reached, std::vector<double>& slack) {
    for (std::size_t job = 0; job <= jobs_; ++job) {
      if (reached[job]) {
        wages_[holders_[job]] += change;
        prices_[job] -= change;
      } else {
        slack[job] -= change;
      }
    }
  }

  CostTable costs_;
  std::size_t jobs_;
  std::vector<double> wages_;
  std::vector<double> prices_;
  std::vector<std::size_t> holders_;
};

}  // namespace

Matching hungarian_matching(const CostTable& costs) {
  Matching matching(costs.size());
  if (costs.empty()) return matching;
  Hungarian solver(completed(costs));
  for (std::size_t worker = 0; worker < costs.size(); ++worker) solver.add(worker);
  for (std::size_t job = 0; job < costs.front().size(); ++job) {
    const std::size_t worker = solver.holder(job);
    if (worker != kNobody && std::isfinite(costs[worker][job])) matching[worker] = job;
  }
  return matching;
}

Matching greedy_matching(const CostTable& costs) {
  Matching matching(costs.size());
  const auto best_offer = [&](std::size_t job) {
    std::pair best{HUGE_VAL, kNobody};
    for (std::size_t worker = 0; worker < costs.size(); ++worker) {
      if (!matching[worker] && costs[worker][job] < best.first) best = {costs[worker][job], worker};
    }
    return best;
  };
  std::vector<std::pair<double, std::size_t>> queue(costs.empty() ? 0 : costs.front().size());
  for (std::size_t job = 0; job < queue.size(); ++job) queue[job] = {best_offer(job).first, job};
  std::ranges::sort(queue);
  for (const auto& [least_cost, job] : queue) {
    const std::size_t worker = best_offer(job).second;
    if (worker != kNobody) matching[worker] = job;
  }
  return matching;
}

}  // namespace flotilla
