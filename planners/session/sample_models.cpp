#include "planners/session/sample_models.hpp"

#include <cmath>
#include <utility>

namespace flotilla {
namespace {

/// Screening reads every sample, so it waits until they have grown by this part. Its cost for each
/// sample is then constant, and a short mission is still screened at every stop.
constexpr std::size_t kGrowthBetweenScreenings = 64;

void widen(Extremes& extremes, double value) {
  extremes = {std::fmin(extremes.lowest, value), std::fmax(extremes.highest, value)};
}

}  // namespace

SampleModels::SampleModels(std::shared_ptr<const ModelFitter> fitter, std::size_t parameters)
    : fitter_(std::move(fitter)), columns_(parameters), extremes_(parameters) {}

void SampleModels::add(std::vector<Sample> samples) {
  for (Sample& sample : samples) {
    sample.values.resize(size(), NAN);
    for (std::size_t parameter = 0; parameter < size(); ++parameter) {
      double& value = sample.values[parameter];
      if (!std::isfinite(value)) value = NAN;
      columns_[parameter].values.push_back(value);
      widen(extremes_[parameter], value);
    }
    ++counts_[sample.source];
    positions_.push_back(sample.position);
    times_s_.push_back(sample.time_s);
    screened_.push_back(sample);
    raw_.push_back(std::move(sample));
  }
  if ((raw_.size() - last_screened_) * kGrowthBetweenScreenings <= last_screened_) return;
  for (std::size_t parameter = 0; parameter < size(); ++parameter) screen(parameter);
  last_screened_ = raw_.size();
}

void SampleModels::screen(std::size_t parameter) {
  Column& column = columns_[parameter];
  Screening screening = screen_readings(raw_, parameter, {}, &column.calibration);
  column.calibration = std::move(screening.calibration);
  extremes_[parameter] = {};
  for (std::size_t i = 0; i < raw_.size(); ++i) {
    const double value = screening.values[i];
    const bool verdict_changed = std::isnan(value) != std::isnan(column.values[i]);
    if (verdict_changed && i < column.fitted) column.model.reset();  // No longer a prefix.
    column.values[i] = screened_[i].values[parameter] = value;
    widen(extremes_[parameter], value);
  }
}

std::size_t SampleModels::count_from(const std::string& source) const {
  const auto found = counts_.find(source);
  return found == counts_.end() ? 0 : found->second;
}

const Model& SampleModels::model(std::size_t parameter) const {
  const Column& column = columns_.at(parameter);
  if (!column.model || column.fitted != column.values.size()) {
    column.model = fitter_->fit({positions_, times_s_}, column.values, column.model.get());
    column.fitted = column.values.size();
  }
  return *column.model;
}

}  // namespace flotilla
