#include "core/model/inputs/features.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace flotilla {
namespace {

std::size_t covariates_each(const ModelInputs& points) {
  return points.positions.empty() ? 0 : points.covariates.size() / points.positions.size();
}

double time_of(const ModelInputs& points, std::size_t point, double otherwise_s) {
  if (points.times_s.empty()) return otherwise_s;
  return points.times_s[points.times_s.size() == 1 ? 0 : point];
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

Features::Features(FeatureChoice choice, const ModelInputs& readings,
                   std::span<const std::size_t> chosen)
    : choice_(std::move(choice)) {
  const auto allot = [&](FeatureRows::Rows& rows, std::size_t count) {
    while (rows.size() < count) rows.push_back(rows_.size++);
  };
  const std::size_t covariates = covariates_each(readings);
  allot(rows_.position, choice_.position ? 2 : 0);
  allot(rows_.detours, choice_.shoreline ? choice_.shoreline->detours().size() : 0);
  allot(rows_.offshore, choice_.shoreline ? 1 : 0);
  allot(rows_.diagonals, choice_.diagonals ? 2 : 0);
  allot(rows_.time, choice_.time ? 1 : 0);
  allot(rows_.covariates, covariates);
  allot(rows_.lenders, choice_.lenders);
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

std::vector<std::size_t> Features::complete(const FeatureChoice& choice, const ModelInputs& points,
                                            std::size_t first) {
  const std::size_t covariates = covariates_each(points);
  std::vector<std::size_t> chosen;
  for (std::size_t point = first; point < points.positions.size(); ++point) {
    const Point position = points.positions[point];
    if (choice.position && !std::isfinite(dot(position, position))) continue;
    if (choice.time && !std::isfinite(time_of(points, point, 0))) continue;
    if (std::ranges::all_of(points.covariates.subspan(point * covariates, covariates),
                            [](double value) { return std::isfinite(value); })) {
      chosen.push_back(point);
    }
  }
  return chosen;
}

void Features::note_times(const ModelInputs& readings, std::span<const std::size_t> chosen) {
  for (const std::size_t point : chosen)
    latest_s_ = std::max(latest_s_, time_of(readings, point, 0));
  for (const std::size_t point : chosen) {
    earliest_s_ = std::min(earliest_s_, time_of(readings, point, 0));
  }
}

void Features::write(const ModelInputs& points, std::size_t point, gp::Matrix& inputs,
                     gp::Index column) const {
  const Point position = points.positions[point];
  auto input = inputs.col(column);
  if (choice_.position) input.head<2>() << position.x, position.y;
  if (choice_.shoreline) {
    const Detours& detours = choice_.shoreline->detours();
    input.segment(2, detours.size()) = detours.at(position).head(detours.size()).transpose();
    input[rows_.offshore[0]] = choice_.shoreline->offshore(position);
  }
  if (choice_.diagonals) {
    input[rows_.diagonals[0]] = (position.x + position.y) / std::numbers::sqrt2;
    input[rows_.diagonals[1]] = (position.x - position.y) / std::numbers::sqrt2;
  }
  if (choice_.time) input[rows_.time[0]] = time_of(points, point, latest_s_);
  const std::size_t covariates = rows_.covariates.size();
  if (covariates == 0 || covariates_each(points) != covariates) return;
  for (std::size_t i = 0; i < covariates; ++i) {
    input[rows_.covariates[i]] =
        (points.covariates[point * covariates + i] - covariate_means_[i]) * covariate_scales_[i];
  }
}

gp::Matrix Features::of(const ModelInputs& points) const {
  gp::Matrix inputs = gp::Matrix::Zero(rows_.size, points.positions.size());
  for (gp::Index point = 0; point < inputs.cols(); ++point) write(points, point, inputs, point);
  return inputs;
}

gp::Matrix Features::of(const ModelInputs& points, std::span<const std::size_t> chosen,
                        std::span<const std::uint8_t> lender_of) const {
  gp::Matrix inputs = gp::Matrix::Zero(rows_.size, chosen.size());
  for (gp::Index i = 0; i < inputs.cols(); ++i) {
    write(points, chosen[i], inputs, i);
    if (!lender_of.empty() && lender_of[chosen[i]] > 0)
      inputs(rows_.lenders[lender_of[chosen[i]] - 1], i) = 1;
  }
  return inputs;
}

}  // namespace flotilla
