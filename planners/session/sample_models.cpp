#include "planners/session/sample_models.hpp"

#include <cmath>
#include <utility>

#include "core/model/planning_fitter.hpp"
#include "planners/planning_session.hpp"

namespace flotilla {
namespace {

/// Screening reads every sample, so it waits until they have grown by this part. Its cost for each
/// sample is then constant, and a short mission is still screened at every stop.
constexpr std::size_t kGrowthBetweenScreenings = 64;

void widen(Extremes& extremes, double value) {
  extremes = {std::fmin(extremes.lowest, value), std::fmax(extremes.highest, value)};
}

}  // namespace

ScreeningOptions screening_options(const PlanningSetup& setup) {
  const auto time = setup.model.options.find("time");
  return {.enabled = setup.screening,
          .field_changes =
              time != setup.model.options.end() && parse_flag(time->second).value_or(false),
          .water = setup.area->map().get()};
}

SampleModels::SampleModels(SurveyFitter fitter, const ScreeningOptions& screening)
    : fitter_(std::move(fitter)),
      options_(screening),
      columns_(fitter_.traits.size()),
      parameters_(fitter_.traits.size()),
      extremes_(fitter_.traits.size()) {
  if (options_.water != nullptr) fitter_.kind = for_planning(fitter_.kind, *options_.water);
}

SampleModels::SampleModels(std::shared_ptr<const ModelFitter> kind, std::size_t parameters)
    : SampleModels({std::move(kind), std::vector<ParameterTraits>(parameters)},
                   ScreeningOptions{}) {}

void SampleModels::add(std::vector<Sample> samples) {
  for (Sample& sample : samples) {
    sample.values.resize(size(), NAN);
    for (std::size_t parameter = 0; parameter < size(); ++parameter) {
      double& value = sample.values[parameter];
      if (!std::isfinite(value)) value = NAN;
      widen(extremes_[parameter], value);
    }
    ++counts_[sample.source];
    columns_.add(sample);
    screened_.push_back(sample);
    raw_.push_back(std::move(sample));
  }
  if ((raw_.size() - last_screened_) * kGrowthBetweenScreenings <= last_screened_) return;
  for (std::size_t parameter = 0; parameter < size(); ++parameter) screen(parameter);
  last_screened_ = raw_.size();
}

void SampleModels::screen(std::size_t parameter) {
  Parameter& state = parameters_[parameter];
  options_.traits = fitter_.traits[parameter];
  state.screening = screen_readings(raw_, parameter, options_, &state.screening.calibration);
  std::vector<double>& values = columns_.values[parameter];
  extremes_[parameter] = {};
  state.stuck_sources.clear();
  for (std::size_t i = 0; i < raw_.size(); ++i) {
    if (state.screening.flags[i] == ReadingFlag::kStuck) {
      state.stuck_sources.insert(raw_[i].source);
    } else if (!std::isnan(raw_[i].values[parameter])) {
      state.stuck_sources.erase(raw_[i].source);
    }
    const double value = state.screening.values[i];
    const bool verdict_changed = std::isnan(value) != std::isnan(values[i]);
    if (verdict_changed && i < state.fitted) state.model.reset();  // No longer a prefix.
    values[i] = screened_[i].values[parameter] = value;
    widen(extremes_[parameter], value);
  }
}

std::size_t SampleModels::count_from(const std::string& source) const {
  const auto found = counts_.find(source);
  return found == counts_.end() ? 0 : found->second;
}

std::uint64_t SampleModels::stuck_sensors_of(const std::string& source) const {
  std::uint64_t stuck = 0;
  for (std::size_t parameter = 0; parameter < std::min<std::size_t>(size(), 64); ++parameter) {
    if (parameters_[parameter].stuck_sources.contains(source)) stuck |= 1ULL << parameter;
  }
  return stuck;
}

const Model& SampleModels::model(std::size_t parameter) const {
  const Parameter& state = parameters_.at(parameter);
  if (!state.model || state.fitted != raw_.size()) {
    state.model = fitter_.fit(columns_, parameter, state.model.get());
    state.fitted = raw_.size();
  }
  return *state.model;
}

}  // namespace flotilla
