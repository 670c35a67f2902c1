#include "core/model/fitting/kernels.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace flotilla {
namespace {

using Role = gp::KernelEntry::Role;
using Rows = FeatureRows::Rows;
using Terms = std::vector<std::size_t>;

constexpr std::size_t kSmooth = 0;
constexpr std::size_t kRough = 1;

Rows joined(Rows first, const Rows& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::size_t add_term(gp::KernelSpace& space, const FeatureRows& rows, gp::Family family,
                     double variance) {
  space.centre.terms.push_back({family, variance, 1, std::vector<double>(rows.size)});
  return space.centre.terms.size() - 1;
}

void set_length(gp::KernelSpace& space, const Terms& terms, const Rows& rows, double length) {
  for (const std::size_t term : terms) {
    for (const std::size_t row : rows)
      space.centre.terms[term].weights[row] = 1 / (length * length);
  }
}

void add_length_hyperparameter(gp::KernelSpace& space, const Terms& terms, const Rows& rows,
                               gp::Hyperparameter hyperparameter) {
  for (const std::size_t term : terms) {
    for (const std::size_t row : rows) hyperparameter.entries.push_back({Role::kLength, term, row});
  }
  if (!hyperparameter.entries.empty()) space.hyperparameters.push_back(std::move(hyperparameter));
}

/// Standardised covariates are about this far apart, whatever their number.
double covariate_distance(const FeatureRows& rows) {
  return std::sqrt(2.0 * static_cast<double>(rows.covariates.size()));
}

/// Sets every length in metres, with its hyperparameter, and adds the term for the shore.
void add_place(gp::KernelSpace& space, const FeatureRows& rows, double size_m) {
  const Rows place = joined(joined(rows.position, rows.detours), rows.diagonals);
  // With the diagonals, each distance counts twice.
  if (!rows.diagonals.empty()) size_m *= std::numbers::sqrt2;

  set_length(space, {kSmooth}, place, (rows.covariates.empty() ? 0.4 : 1) * size_m);
  add_length_hyperparameter(space, {kSmooth}, place,
                            {{}, rows.covariates.empty() ? 0.5 : 1, -7, 3});
  add_length_hyperparameter(space, {kSmooth}, rows.detours, {{}, 1.5, -2, 6});
  set_length(space, {kRough}, place, 0.3 * size_m);
  add_length_hyperparameter(space, {kRough}, place, {{}, 1, -8, 3});
  if (!rows.diagonals.empty()) {  // Geometric anisotropy.
    for (const std::size_t row : joined(rows.position, rows.diagonals))
      add_length_hyperparameter(space, {kSmooth, kRough}, {row}, {{}, 0.3, -2, 2});
  }
  if (!rows.offshore.empty()) {
    const std::size_t shore = add_term(space, rows, gp::Family::kMatern52, 0.1);
    space.hyperparameters[0].entries.push_back({Role::kVariance, shore});
    space.hyperparameters.push_back({{{Role::kVariance, shore}}, 1});
    space.hyperparameters.push_back({{{Role::kVariance, kRough}}, 1});
    // Held long: from close readings along a track it would shrink, and say nothing of far shores.
    set_length(space, {shore}, place, 4 * size_m);
    add_length_hyperparameter(space, {shore}, place, {{}, 0.1, -6, 3});
    set_length(space, {shore}, rows.offshore, 1.6);
    set_length(space, {kRough}, rows.offshore, 0.6);
  }
}

gp::KernelSpace sum_of_terms(const FeatureRows& rows, KernelScales scales) {
  // Covariates never explain everything, and what they leave looks like noise and rough detail.
  const bool plain = rows.covariates.empty();
  const double noise_variance = plain ? 2e-4 : 0.03;
  gp::KernelSpace space{.centre = {.noise_variance = noise_variance, .level_variance = 1}};
  add_term(space, rows, gp::Family::kRationalQuadratic, 1);
  add_term(space, rows, gp::Family::kMatern12, plain ? 0.02 : 0.3);
  // The first moves all but the smooth term together: a field is smooth or it is not.
  space.hyperparameters = {{{{Role::kVariance, kRough}}, plain ? 4.0 : 1.0, -12, 8},
                           {{{Role::kNoise}}, 1.5, std::log(1e-6 / noise_variance), 10},
                           {{{Role::kVariance, kSmooth}}, 1},
                           {{{Role::kShape, kSmooth}}, 1, -4, 5}};
  space.starts = {{plain ? 3.0 : 0.0}, {-4}};
  if (plain) space.starts.push_back({-2, 7.5});  // A noisy sensor, or a fault that was not flagged.
  if (!rows.position.empty()) add_place(space, rows, scales.length_m);

  Terms all;
  while (all.size() < space.centre.terms.size()) all.push_back(all.size());
  set_length(space, all, rows.time, scales.duration_s);
  add_length_hyperparameter(space, all, rows.time, {{}, 1.5, -7, 7});
  set_length(space, all, rows.covariates, 1.25 * covariate_distance(rows));
  add_length_hyperparameter(space, all, rows.covariates, {{}, 0.5, -3, 5});
  for (const std::size_t row : rows.covariates)
    add_length_hyperparameter(space, all, {row}, {{}, 0.1, -4, 6});
  // A lender's field lies a short way off along an axis of its own: the nearer, the more alike.
  set_length(space, all, rows.lenders, 2);
  for (const std::size_t row : rows.lenders)
    add_length_hyperparameter(space, all, {row}, {{}, 1, -3, 4});
  add_length_hyperparameter(space, {kRough}, rows.lenders, {{}, 1, -3, 4});
  return space;
}

/// A squared-exponential term many deviations long is linear over the readings, and levels off for
/// a wild pixel.
gp::KernelSpace with_linear_term(gp::KernelSpace space, const FeatureRows& rows) {
  constexpr double kLength = 6;
  constexpr double kSlopeVariance = 0.3;  // Shared among the covariates.
  const auto count = static_cast<double>(rows.covariates.size());
  const std::size_t linear =
      add_term(space, rows, gp::Family::kSquaredExponential, kSlopeVariance * kLength * kLength);
  set_length(space, {linear}, rows.covariates, kLength * std::sqrt(count));
  space.hyperparameters.push_back({{{Role::kVariance, linear}}, 4, -12, 2});
  return space;
}

gp::KernelSpace with_warp(gp::KernelSpace space) {
  space.hyperparameters.insert(space.hyperparameters.end(), 2, {{}, 2, 0, 4});
  space.warped = true;
  return space;
}

}  // namespace

gp::KernelSpace thesis_kernels(gp::Family family, const FeatureRows& rows, KernelScales scales,
                               bool fixed) {
  gp::KernelSpace space{.centre = {.noise_variance = 0.01}, .starts = {{0}, {1}, {-1.5}}};
  add_term(space, rows, family, 1);
  set_length(space, {0}, rows.position, scales.length_m);
  set_length(space, {0}, rows.time, scales.duration_s);
  set_length(space, {0}, rows.covariates, covariate_distance(rows));
  if (fixed) return space;
  add_length_hyperparameter(space, {0}, rows.position, {{}, 0, -std::log(30.0), std::log(10.0)});
  add_length_hyperparameter(space, {0}, rows.time, {{}, 0, -6, 6});
  add_length_hyperparameter(space, {0}, rows.covariates, {{}, 0, -3, 5});
  if (family == gp::Family::kRationalQuadratic)
    space.hyperparameters.push_back({{{Role::kShape}}, 0, -4, 5});
  return space;
}

std::vector<gp::KernelSpace> default_kernels(const FeatureRows& rows, KernelScales scales) {
  gp::KernelSpace by_all = with_warp(sum_of_terms(rows, scales));
  if (rows.covariates.empty() || rows.position.empty()) return {std::move(by_all)};
  FeatureRows place = rows;
  place.covariates.clear();
  gp::KernelSpace linear = with_warp(with_linear_term(sum_of_terms(place, scales), rows));
  // These have more ways to fit chance, which the value of a tuning does not charge for.
  linear.penalty_nats = 2;
  by_all.penalty_nats = 5;
  return {std::move(linear), std::move(by_all), with_warp(sum_of_terms(place, scales))};
}

}  // namespace flotilla
