#include "planners/parts/acquisition.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace flotilla {
namespace {

using Kind = AcquisitionOptions::Kind;

/// Below this many deviations the normal distribution function underflows.
constexpr double kLowestZ = -37;

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }
double normal_pdf(double z) {
  return std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

/// The value that the greatest of independent predictions stays below with `probability`.
double quantile_of_maximum(const Prediction& field, double probability) {
  constexpr int kHalvings = 16;
  double low = std::ranges::max(field.mean) - std::ranges::max(field.sd);
  double high = low + 7 * std::ranges::max(field.sd);
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (low + high) / 2;
    double all_below = 1;
    for (std::size_t i = 0; i < field.mean.size(); ++i) {
      all_below *= normal_cdf((middle - field.mean[i]) / field.sd[i]);
    }
    (all_below < probability ? low : high) = middle;
  }
  return low;
}

}  // namespace

double probability_of_improvement(double gain, double sd) {
  return sd > 0 ? normal_cdf(gain / sd) : 0;
}

double expected_improvement(double gain, double sd) {
  if (sd <= 0 || gain < kLowestZ * sd) return 0;
  return gain * normal_cdf(gain / sd) + sd * normal_pdf(gain / sd);
}

double scaled_expected_improvement(double gain, double sd) {
  if (sd <= 0 || gain < kLowestZ * sd) return 0;
  const double z = gain / sd;
  const double mean = expected_improvement(z, 1);
  const double variance = (z * z + 1) * normal_cdf(z) + z * normal_pdf(z) - mean * mean;
  return variance > 0 ? mean / std::sqrt(variance) : std::max(z, 0.0);
}

double max_value_entropy(double gain, double sd) {
  if (sd <= 0) return 0;
  const double gamma = std::max(-gain / sd, kLowestZ);
  const double below = normal_cdf(gamma);
  const double log_below = gamma > 0 ? std::log1p(-normal_cdf(-gamma)) : std::log(below);
  return gamma * normal_pdf(gamma) / (2 * below) - log_below;
}

Acquisition::Acquisition(const PlanRequest& request, std::size_t parameter,
                         const AcquisitionOptions& options, Rng& rng)
    : model_(&request.models.model(parameter)),
      summary_(model_->summary()),
      options_(options),
      time_s_(request.time_s) {
  const Extremes& seen = request.extremes[parameter];
  const double best =
      options.seeks_maximum ? seen.highest - summary_.offset : summary_.offset - seen.lowest;
  if (std::isfinite(best)) best_ = best / summary_.scale;
  if (options.kind == Kind::kMaxValueEntropy) draw_optima(request.water.nodes(), rng);
}

/// From a Gumbel distribution matched at the quartiles (Wang and Jegelka, 2017, section 3.1).
void Acquisition::draw_optima(std::span<const Point> nodes, Rng& rng) {
  constexpr std::size_t kPlaces = 200;
  constexpr int kDraws = 8;
  std::vector<Point> places(kPlaces);
  for (Point& place : places) place = nodes[rng.below(nodes.size())];
  const Prediction field = predict(*model_, places);
  const auto gumbel = [](double probability) { return -std::log(-std::log(probability)); };
  const double lower = quantile_of_maximum(field, 0.25);
  const double scale = (quantile_of_maximum(field, 0.75) - lower) / (gumbel(0.75) - gumbel(0.25));
  for (int draw = 0; draw < kDraws; ++draw) {
    const double optimum = lower + scale * (gumbel(rng.uniform(1e-9, 1)) - gumbel(0.25));
    optima_.push_back(std::max(optimum, best_));
  }
}

void Acquisition::suppose_measured(Point place) {
  supposed_ = model_->conditioned_on({{&place, 1}, {&time_s_, 1}});
}

Prediction Acquisition::predict(const Model& model, std::span<const Point> places) const {
  constexpr double kLeastSd = 1e-9;
  Prediction prediction = model.predict({places, {&time_s_, 1}});
  const double factor = (options_.seeks_maximum ? 1 : -1) / summary_.scale;
  for (double& mean : prediction.mean) mean = (mean - summary_.offset) * factor;
  for (double& sd : prediction.sd) sd = std::max(sd / summary_.scale, kLeastSd);
  return prediction;
}

double Acquisition::worth(double mean, double sd) const {
  const double gain = mean - best_ - options_.xi;
  switch (options_.kind) {
    case Kind::kExpectedImprovement:
      return expected_improvement(gain, sd);
    case Kind::kProbabilityOfImprovement:
      return probability_of_improvement(gain, sd);
    case Kind::kScaledExpectedImprovement:
      return scaled_expected_improvement(gain, sd);
    case Kind::kMaxValueEntropy: {
      double total = 0;
      for (const double optimum : optima_) total += max_value_entropy(mean - optimum, sd);
      return total / static_cast<double>(optima_.size());
    }
    case Kind::kDeviation:
    case Kind::kPredictiveEntropy:
      break;
  }
  return sd;
}

std::vector<double> Acquisition::operator()(std::span<const Point> places) const {
  // Where improvement is hopeless every value underflows, and the deviation breaks the tie.
  constexpr double kTieBreak = 1e-280;
  auto [values, sd] = predict(*model_, places);
  if (supposed_) {
    const std::vector<double> after = predict(*supposed_, places).sd;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::log(sd[i] / after[i]);
    return values;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = worth(values[i], sd[i]) + kTieBreak * sd[i];
  }
  return values;
}

}  // namespace flotilla
