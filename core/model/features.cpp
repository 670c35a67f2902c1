#include "core/model/features.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flotilla {
namespace {

std::size_t covariates_each(const Sites& sites) {
  return sites.positions.empty() ? 0 : sites.covariates.size() / sites.positions.size();
}

double time_of(const Sites& sites, std::size_t site, double otherwise_s) {
  if (sites.times_s.empty()) return otherwise_s;
  return sites.times_s[sites.times_s.size() == 1 ? 0 : site];
}

}  // namespace

Standardisation standardisation(const gp::Row& values) {
  const double largest = values.size() == 0 ? 0 : values.cwiseAbs().maxCoeff();
  if (largest == 0) return {};
  const gp::Row shrunk = values / largest;  // So that no square overflows.
  const double mean = shrunk.mean();
  const double spread = std::sqrt((shrunk.array() - mean).square().mean());
  if (spread > 1e-13) return {largest * mean, largest * spread, true};
  return {values[0], largest / static_cast<double>(values.size()), false};
}

Features::Features(FeatureChoice choice, const Sites& readings, std::span<const std::size_t> chosen)
    : choice_(std::move(choice)) {
  const auto allot = [&](FeatureRows::Rows& rows, std::size_t count) {
    while (rows.size() < count) rows.push_back(rows_.size++);
  };
  const std::size_t covariates = covariates_each(readings);
  allot(rows_.position, choice_.position ? 2 : 0);
  allot(rows_.detours, choice_.shoreline ? choice_.shoreline->detours().size() : 0);
  allot(rows_.offshore, choice_.shoreline ? 1 : 0);
  allot(rows_.time, choice_.time ? 1 : 0);
  allot(rows_.covariates, covariates);
  rows_.size = std::max<std::size_t>(rows_.size, 1);  // With no inputs, the model is a constant.

  if (!chosen.empty()) earliest_s_ = latest_s_ = time_of(readings, chosen[0], 0);
  note_times(readings, chosen);
  gp::Row column(chosen.size());
  for (std::size_t covariate = 0; covariate < covariates; ++covariate) {
    for (gp::Index i = 0; i < column.size(); ++i) {
      column[i] = readings.covariates[chosen[i] * covariates + covariate];
    }
    const Standardisation standard = standardisation(column);
    covariate_means_.push_back(standard.offset);
    covariate_scales_.push_back(standard.varies ? 1 / standard.scale : 0);
  }
}

std::vector<std::size_t> Features::complete(const FeatureChoice& choice, const Sites& sites,
                                            std::size_t first) {
  const std::size_t covariates = covariates_each(sites);
  std::vector<std::size_t> chosen;
  for (std::size_t site = first; site < sites.positions.size(); ++site) {
    const Point position = sites.positions[site];
    if (choice.position && !std::isfinite(dot(position, position))) continue;
    if (choice.time && !std::isfinite(time_of(sites, site, 0))) continue;
    if (std::ranges::all_of(sites.covariates.subspan(site * covariates, covariates),
                            [](double value) { return std::isfinite(value); })) {
      chosen.push_back(site);
    }
  }
  return chosen;
}

void Features::note_times(const Sites& readings, std::span<const std::size_t> chosen) {
  for (const std::size_t site : chosen) latest_s_ = std::max(latest_s_, time_of(readings, site, 0));
  for (const std::size_t site : chosen) {
    earliest_s_ = std::min(earliest_s_, time_of(readings, site, 0));
  }
}

void Features::write(const Sites& sites, std::size_t site, gp::Matrix& inputs,
                     gp::Index column) const {
  const Point position = sites.positions[site];
  auto input = inputs.col(column);
  if (choice_.position) input.head<2>() << position.x, position.y;
  if (choice_.shoreline) {
    const Detours& detours = choice_.shoreline->detours();
    input.segment(2, detours.size()) = detours.at(position).head(detours.size()).transpose();
    input[rows_.offshore[0]] = choice_.shoreline->offshore(position);
  }
  if (choice_.time) input[rows_.time[0]] = time_of(sites, site, latest_s_);
  const std::size_t covariates = rows_.covariates.size();
  if (covariates == 0 || covariates_each(sites) != covariates) return;
  for (std::size_t i = 0; i < covariates; ++i) {
    input[rows_.covariates[i]] =
        (sites.covariates[site * covariates + i] - covariate_means_[i]) * covariate_scales_[i];
  }
}

gp::Matrix Features::of(const Sites& sites) const {
  gp::Matrix inputs = gp::Matrix::Zero(rows_.size, sites.positions.size());
  for (gp::Index site = 0; site < inputs.cols(); ++site) write(sites, site, inputs, site);
  return inputs;
}

gp::Matrix Features::of(const Sites& sites, std::span<const std::size_t> chosen) const {
  gp::Matrix inputs = gp::Matrix::Zero(rows_.size, chosen.size());
  for (gp::Index i = 0; i < inputs.cols(); ++i) write(sites, chosen[i], inputs, i);
  return inputs;
}

}  // namespace flotilla
