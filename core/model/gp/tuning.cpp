#include "core/model/gp/tuning.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "core/model/gp/likelihood.hpp"

namespace flotilla::gp {
namespace {

constexpr int kEvaluationsPerStart = 8;
constexpr int kMaxEvaluations = 40;
constexpr double kToleranceNats = 0.01;
constexpr double kPriorFreedom = 6;

double& number(Kernel& kernel, const KernelEntry& entry) {
  if (entry.role == KernelEntry::Role::kNoise) return kernel.noise_variance;
  Term& term = kernel.terms[entry.term];
  if (entry.role == KernelEntry::Role::kLength) return term.weights[entry.feature];
  return entry.role == KernelEntry::Role::kShape ? term.shape : term.variance;
}

/// The kernel holds a length as its inverse square.
double power(const KernelEntry& entry) { return entry.role == KernelEntry::Role::kLength ? -2 : 1; }

struct Group {
  double weight = 1;
  Row values;
  Likelihood likelihood;
};

/// `subsample` stands for all the values in setting a warp.
double negative_log_posterior(const KernelSpace& space, std::span<Group> groups,
                              const Row& subsample, std::span<const double> settings,
                              std::span<double> gradient) {
  constexpr double kBendStep = 1e-4;
  const Kernel kernel = space.at(settings);
  // The warp, then the warp with each bend in turn a step further, for finite differences.
  std::array<Warp, 3> warps;
  for (std::size_t i = 0; space.warped && i < warps.size(); ++i) {
    warps[i] = Warp(settings.last(2)[0] + (i == 1 ? kBendStep : 0),
                    settings.back() + (i == 2 ? kBendStep : 0), subsample);
  }
  const Warp& warp = warps[0];
  double value = 0;
  std::ranges::fill(gradient, 0);
  for (auto& [weight, values, likelihood] : groups) {
    KernelGradient slopes = zero_gradient(kernel);
    const Row warped = warp(values);
    const double log_jacobian = warp.log_jacobian(values);
    likelihood.set_values(warped);
    value -= weight * (likelihood(kernel, slopes) + log_jacobian);
    if (!std::isfinite(value)) return value;
    for (std::size_t i = 0; i < settings.size(); ++i) {
      for (const KernelEntry& entry : space.hyperparameters[i].entries) {
        gradient[i] -= weight * power(entry) * number(slopes, entry);
      }
    }
    for (std::size_t i = 1; space.warped && i < warps.size(); ++i) {
      const double change = likelihood.coefficients().dot(warps[i](values) - warped) +
                            log_jacobian - warps[i].log_jacobian(values);
      gradient.last(2)[i - 1] += weight * change / kBendStep;
    }
  }
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const Hyperparameter& hyperparameter = space.hyperparameters[i];
    const double precision =
        hyperparameter.prior_sd > 0 ? 1 / (hyperparameter.prior_sd * hyperparameter.prior_sd) : 0;
    const double scaled_square = precision * settings[i] * settings[i] / kPriorFreedom;
    value += kPriorFreedom / 2 * std::log1p(scaled_square);
    gradient[i] += precision * settings[i] / (1 + scaled_square);
  }
  return value;
}

Group group_of(const Readings& readings, const std::vector<Index>& chosen, double weight) {
  const Row values = readings.values(chosen);
  return {weight, values, Likelihood({readings.inputs(Eigen::all, chosen), values})};
}

/// A bounded number of the values, the least and the greatest among them.
Row subsample_with_extremes(const Row& values) {
  constexpr Index kMost = 1024;
  if (values.size() <= kMost) return values;
  Row subsample = values(Eigen::seqN(0, kMost, values.size() / kMost));
  subsample.head<2>() << values.minCoeff(), values.maxCoeff();
  return subsample;
}

/// The readings nearest to `focus`, then ever fewer of those farther off: every scale is in it.
std::vector<Index> neighbourhood(const Readings& readings, std::span<const double> metric,
                                 Index focus) {
  constexpr Index kSize = 40;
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

/// Disjoint sets that each cover the readings evenly, by farthest-point sampling (Gonzalez, 1985).
std::vector<std::vector<Index>> spread_sets(const Readings& readings,
                                            std::span<const double> metric, Index sets,
                                            Index size) {
  constexpr Index kMostCandidates = 4000;
  const Index stride = 1 + readings.size() / kMostCandidates;
  const Matrix candidates = readings.inputs(Eigen::all, Eigen::seq(0, Eigen::last, stride));
  std::vector<std::vector<Index>> chosen(sets);
  Matrix gaps = Matrix::Constant(sets, candidates.cols(), HUGE_VAL);
  Row squared(candidates.cols());
  for (Index turn = 0; turn < std::min(sets * size, candidates.cols()); ++turn) {
    const Index set = turn % sets;
    Index farthest = 0;
    gaps.row(set).maxCoeff(&farthest);
    chosen[set].push_back(farthest * stride);
    squared_distances(metric, in(candidates.middleCols(farthest, 1)), in(candidates), out(squared));
    gaps.row(set) = gaps.row(set).cwiseMin(squared);
    gaps.col(farthest).setConstant(-1);
  }
  return chosen;
}

/// Close readings outnumber the rest, yet a map's error lies in the wide gaps. So the sets that
/// are spread out weigh more than the neighbourhoods. The first two groups are one of each.
std::vector<Group> small_groups(const Readings& readings, std::span<const double> metric) {
  constexpr double kNeighbourhoodWeight = 0.25;
  const auto spread =
      spread_sets(readings, metric, 2, std::clamp<Index>(readings.size() / 4, 50, 120));
  std::vector<Group> groups{group_of(readings, spread[0], 1)};
  const Index neighbourhoods = std::clamp<Index>(readings.size() / 100, 1, 4);
  for (const Index focus : std::span(spread[0]).last(neighbourhoods)) {
    groups.push_back(
        group_of(readings, neighbourhood(readings, metric, focus), kNeighbourhoodWeight));
  }
  groups.push_back(group_of(readings, spread[1], 1));
  return groups;
}

}  // namespace

Kernel KernelSpace::at(std::span<const double> settings) const {
  Kernel kernel = centre;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    for (const KernelEntry& entry : hyperparameters[i].entries) {
      number(kernel, entry) *= std::exp(power(entry) * settings[i]);
    }
  }
  return kernel;
}

Warp KernelSpace::warp_at(std::span<const double> settings, const Row& values) const {
  if (!warped || settings.last(2)[0] + settings.back() == 0) return {};
  return {settings.last(2)[0], settings.back(), subsample_with_extremes(values)};
}

Minimum tune(const KernelSpace& space, const Readings& readings, const Grouping& grouping,
             const Minimum* previous, bool restart) {
  std::vector<Group> groups = readings.size() <= grouping.max_exact_readings
                                  ? std::vector{Group{1, readings.values, Likelihood(readings)}}
                                  : small_groups(readings, grouping.metric);
  const Row subsample = subsample_with_extremes(readings.values);
  const auto cost_of = [&](std::span<Group> part) -> SmoothFunction {
    return
        [&space, &subsample, part](std::span<const double> settings, std::span<double> gradient) {
          return negative_log_posterior(space, part, subsample, settings, gradient);
        };
  };
  const SmoothFunction cost = cost_of(groups);
  const SmoothFunction rough_cost =
      cost_of(std::span(groups).first(std::min<std::size_t>(2, groups.size())));
  MinimiseOptions options{.max_evaluations = kMaxEvaluations, .tolerance = kToleranceNats};
  for (const Hyperparameter& hyperparameter : space.hyperparameters) {
    options.lower.push_back(hyperparameter.min);
    options.upper.push_back(hyperparameter.max);
  }
  std::optional<Minimum> best;
  if (previous != nullptr) best = minimise(cost, *previous, options);
  if (best && std::isfinite(best->value) && !restart) return *best;

  // A few steps from each start show which is worth following to the end.
  MinimiseOptions brief = options;
  brief.max_evaluations = kEvaluationsPerStart;
  std::optional<Minimum> lead;
  for (std::vector<double> start : space.starts) {
    start.resize(space.hyperparameters.size());
    Minimum trial = minimise(rough_cost, {.x = std::move(start)}, brief);
    if (!lead || trial.value < lead->value) lead = std::move(trial);
  }
  lead = minimise(cost, std::move(*lead), options);
  return best && best->value <= lead->value ? *best : *lead;
}

double excess_neighbour_error(const Kernel& kernel, const Readings& readings) {
  constexpr Index kMostTried = 256;
  constexpr Index kNeighbours = 10;
  const Index stride = 1 + readings.size() / kMostTried;
  Row squared(readings.size());
  std::vector<Index> nearest(kNeighbours);
  double total = 0;
  double tried = 0;
  for (Index left_out = 0; left_out < readings.size(); left_out += stride, ++tried) {
    const Matrix point = readings.inputs.col(left_out);
    squared_distances(kernel.terms[0].weights, in(point), in(readings.inputs), out(squared));
    squared[left_out] = HUGE_VAL;
    std::ranges::partial_sort_copy(
        std::views::iota(Index{0}, readings.size()), nearest,
        [&](Index a, Index b) { return std::pair(squared[a], a) < std::pair(squared[b], b); });
    double mean = 0;
    double variance = 0;
    Process(kernel, {readings.inputs(Eigen::all, nearest), readings.values(nearest)})
        .predict(point, &mean, &variance);
    total += std::pow(mean - readings.values[left_out], 2) - variance;
  }
  return total / tried;
}

}  // namespace flotilla::gp
