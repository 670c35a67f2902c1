#include "core/model/gp/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/model/gp/likelihood.hpp"
#include "core/rng.hpp"

namespace flotilla::gp {
namespace {

constexpr int kScoutEvaluations = 8;
constexpr int kMaxEvaluations = 40;
constexpr double kToleranceNats = 0.01;
constexpr double kPriorFreedom = 6;

double& number(Kernel& kernel, const Slot& slot) {
  if (slot.role == Slot::Role::kNoise) return kernel.noise_variance;
  Term& term = kernel.terms[slot.term];
  if (slot.role == Slot::Role::kLength) return term.weights[slot.feature];
  return slot.role == Slot::Role::kShape ? term.shape : term.variance;
}

/// The kernel holds a length as its inverse square.
double power(const Slot& slot) { return slot.role == Slot::Role::kLength ? -2 : 1; }

double negative_log_posterior(const KernelSpace& space, std::span<Likelihood> likelihoods,
                              std::span<const double> settings, std::span<double> gradient) {
  const Kernel kernel = space.at(settings);
  KernelGradient slopes = zero_gradient(kernel);
  double value = 0;
  for (Likelihood& likelihood : likelihoods) value -= likelihood(kernel, slopes);
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const Dial& dial = space.dials[i];
    const double precision = dial.prior_sd > 0 ? 1 / (dial.prior_sd * dial.prior_sd) : 0;
    const double surprise = precision * settings[i] * settings[i] / kPriorFreedom;
    value += kPriorFreedom / 2 * std::log1p(surprise);
    gradient[i] = precision * settings[i] / (1 + surprise);
    for (const Slot& slot : dial.slots) gradient[i] -= power(slot) * number(slopes, slot);
  }
  return value;
}

Likelihood likelihood_of(const Readings& readings, const std::vector<Index>& chosen) {
  return Likelihood({readings.inputs(Eigen::all, chosen), readings.values(chosen)});
}

/// The readings nearest to `focus`, then ever fewer of those farther off: every scale is in it.
std::vector<Index> neighbourhood(const Readings& readings, std::span<const double> metric,
                                 Index focus) {
  constexpr Index kSize = 80;
  Row squared(readings.size());
  squared_distances(metric, in(readings.inputs.middleCols(focus, 1)), in(readings.inputs),
                    out(squared));
  std::vector<std::pair<double, Index>> order(readings.size());
  for (Index i = 0; i < readings.size(); ++i) order[i] = {squared[i], i};
  const double growth = std::pow(static_cast<double>(readings.size()) / 8, 1.0 / kSize);
  std::vector<Index> chosen;
  auto end = order.end();
  for (Index i = std::min(kSize, readings.size()) - 1; i >= 0; --i) {
    const auto ranked = order.begin() + i + static_cast<Index>(std::pow(growth, i)) - 1;
    if (ranked >= end) continue;
    std::nth_element(order.begin(), ranked, end);
    chosen.push_back(ranked->second);
    end = ranked;
  }
  return chosen;
}

std::vector<Likelihood> group_likelihoods(const Readings& readings,
                                          std::span<const double> metric) {
  constexpr Index kSpread = 160;
  constexpr Index kNeighbourhoods = 5;
  Rng rng(1);
  const auto one_from_each_run = [&](Index runs) {
    std::vector<Index> chosen(runs);
    for (Index run = 0; run < runs; ++run) {
      chosen[run] = run * readings.size() / runs + rng.below(readings.size() / runs);
    }
    return chosen;
  };
  std::vector<Likelihood> groups;
  groups.push_back(likelihood_of(readings, one_from_each_run(std::min(kSpread, readings.size()))));
  for (const Index focus : one_from_each_run(kNeighbourhoods)) {
    groups.push_back(likelihood_of(readings, neighbourhood(readings, metric, focus)));
  }
  return groups;
}

}  // namespace

Kernel KernelSpace::at(std::span<const double> settings) const {
  Kernel kernel = centre;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    for (const Slot& slot : dials[i].slots) {
      number(kernel, slot) *= std::exp(power(slot) * settings[i]);
    }
  }
  return kernel;
}

Minimum tune(const KernelSpace& space, const Readings& readings, Index whole_limit,
             const Minimum* previous, bool widely) {
  std::vector<Likelihood> likelihoods =
      readings.size() <= whole_limit ? std::vector{Likelihood(readings)}
                                     : group_likelihoods(readings, space.centre.terms[0].weights);
  const auto cost_of = [&](std::span<Likelihood> groups) -> SmoothFunction {
    return [&space, groups](std::span<const double> settings, std::span<double> gradient) {
      return negative_log_posterior(space, groups, settings, gradient);
    };
  };
  const SmoothFunction cost = cost_of(likelihoods);
  const SmoothFunction rough_cost =
      cost_of(std::span(likelihoods).first(std::min<std::size_t>(2, likelihoods.size())));
  MinimiseOptions options{.max_evaluations = kMaxEvaluations, .tolerance = kToleranceNats};
  for (const Dial& dial : space.dials) {
    options.lower.push_back(dial.min);
    options.upper.push_back(dial.max);
  }
  std::optional<Minimum> best;
  if (previous != nullptr) best = minimise(cost, *previous, options);
  if (best && std::isfinite(best->value) && !widely) return *best;

  // A few steps from each start show which is worth following to the end.
  MinimiseOptions scouting = options;
  scouting.max_evaluations = kScoutEvaluations;
  std::optional<Minimum> lead;
  for (std::vector<double> start : space.starts) {
    start.resize(space.dials.size());
    Minimum scout = minimise(rough_cost, {.x = std::move(start)}, scouting);
    if (!lead || scout.value < lead->value) lead = std::move(scout);
  }
  lead = minimise(cost, std::move(*lead), options);
  return best && best->value <= lead->value ? *best : *lead;
}

}  // namespace flotilla::gp
