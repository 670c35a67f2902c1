#include "core/model/gp/tuning.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "core/model/gp/likelihood.hpp"

namespace flotilla::gp {
namespace {

constexpr int kScoutEvaluations = 8;
constexpr int kMaxEvaluations = 40;
constexpr double kToleranceNats = 0.01;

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
    value += precision * settings[i] * settings[i] / 2;
    gradient[i] = precision * settings[i];
    for (const Slot& slot : dial.slots) gradient[i] -= power(slot) * number(slopes, slot);
  }
  return value;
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

Minimum tune(const KernelSpace& space, std::span<const Readings> groups, const Minimum* previous,
             bool widely) {
  std::vector<Likelihood> likelihoods(groups.begin(), groups.end());
  const SmoothFunction cost = [&](std::span<const double> settings, std::span<double> gradient) {
    return negative_log_posterior(space, likelihoods, settings, gradient);
  };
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
    Minimum scout = minimise(cost, {.x = std::move(start)}, scouting);
    if (!lead || scout.value < lead->value) lead = std::move(scout);
  }
  lead = minimise(cost, std::move(*lead), options);
  return best && best->value <= lead->value ? *best : *lead;
}

}  // namespace flotilla::gp
