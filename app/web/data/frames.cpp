#include "app/web/data/frames.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/outputs/summary/site_score.hpp"
#include "core/model/adjustments/bounds.hpp"

namespace flotilla::web {

Frame Frame::scores_only() const {
  Frame light{time_s, samples, nullptr};
  for (const Layers& layers : parameters) {
    light.parameters.push_back(
        {.readings = layers.readings, .mean_sd = layers.mean_sd, .score = layers.score});
  }
  return light;
}

std::size_t sharp_cells(std::size_t parameters) {
  return 75'000 / std::max<std::size_t>(parameters, 3);
}

std::size_t rough_cells(std::size_t parameters) {
  return std::max<std::size_t>(sharp_cells(parameters) / 12, 300);
}

Layers layers_of(const CoarseGrid& grid, std::size_t readings, Prediction map,
                 std::vector<double> truth) {
  // With no readings a model gives its prior, which is not in the parameter's units.
  if (readings == 0 || map.sd.empty()) return {.readings = readings, .truth = std::move(truth)};
  Layers layers{readings, std::move(map), std::move(truth)};
  const auto evenly = [&grid](const std::vector<double>& values) {
    std::vector<double> even;
    even.reserve(grid.centred.size());
    for (const std::size_t i : grid.centred) even.push_back(values[i]);
    return even.empty() ? values : even;
  };
  const Prediction even{evenly(layers.map.mean), evenly(layers.map.sd)};
  std::vector<double> mapped_sd = even.sd;
  std::erase_if(mapped_sd, [](double sd) { return std::isnan(sd); });  // Ponds left empty.
  layers.mean_sd = std::accumulate(mapped_sd.begin(), mapped_sd.end(), 0.0) /
                   static_cast<double>(mapped_sd.size());
  if (!layers.truth.empty()) layers.score = score(evenly(layers.truth), even);
  return layers;
}

std::vector<double> truth_on(const CoarseGrid& grid, const Field* field, std::size_t parameter,
                             double time_s) {
  std::vector<double> truth;
  if (field == nullptr || !field->scored_sites().empty()) return truth;
  truth.reserve(grid.places.size());
  for (const Point place : grid.places) truth.push_back(field->value(parameter, place, time_s));
  return truth;
}

void score_at_sites(const Model& model, const Field* field, std::size_t parameter, double time_s,
                    Layers& layers) {
  if (field == nullptr || field->scored_sites().empty() || layers.readings == 0) return;
  layers.score = site_score(model, *field, parameter, time_s);
}

bool is_simulated(const pb::Record& record) {
  return !record.members().empty() && !has_real_boat(record);
}

Result<FrameMaker> FrameMaker::open(const Scenario& scenario) {
  return FrameMaker(FLOTILLA_TRY(mission_fitter(scenario)));
}

Frame FrameMaker::make(std::span<const Sample> samples,
                       const std::shared_ptr<const CoarseGrid>& grid, const Field* field,
                       std::span<const SensorCalibration> calibrations) {
  Frame frame{latest_time_s(samples), samples.size(), grid};
  SampleColumns columns(fitter_.traits.size());
  for (const Sample& sample : samples) {
    if (!sample.calibration) columns.add(sample);
  }
  models_.resize(columns.values.size());
  for (std::size_t parameter = 0; parameter < models_.size(); ++parameter) {
    const auto readings =
        std::ranges::count_if(columns.values[parameter], [](double v) { return std::isfinite(v); });
    Prediction map;
    if (readings > 0) {
      auto& model = models_[parameter];
      model = fitter_.fit(columns, parameter, model.get());
      const double systematic_sd =
          calibrations.empty() ? 0 : calibrations[parameter].systematic_sd();
      map =
          with_systematic_error(model, systematic_sd)->predict({grid->places, {&frame.time_s, 1}});
    }
    frame.parameters.push_back(layers_of(*grid, readings, std::move(map),
                                         truth_on(*grid, field, parameter, frame.time_s)));
    if (readings > 0)
      score_at_sites(*models_[parameter], field, parameter, frame.time_s, frame.parameters.back());
  }
  return frame;
}

Result<std::vector<Frame>> replay_frames(const Scenario& scenario, std::vector<Sample> samples,
                                         const Field* field) {
  constexpr double kFramesTimesReadings = 5000;
  constexpr std::size_t kFewestSamples = 3;  // Fewer say nothing of how the lake varies.
  std::ranges::stable_sort(samples, {}, &Sample::time_s);
  const int parameters = scenario.mission.parameters_size();
  const auto total = static_cast<double>(samples.size());
  const int count =
      static_cast<int>(std::clamp(kFramesTimesReadings / (1 + total * parameters), 6.0, 16.0));

  const WaterMap& water = scenario.water();
  const auto grid = coarsen(water.grid(), water.water_cells(), rough_cells(parameters));
  FrameMaker maker = FLOTILLA_TRY(FrameMaker::open(scenario));
  std::vector<Frame> frames{maker.make({}, grid, field)};
  for (int step = 1; step < count; ++step) {
    const auto taken = static_cast<std::size_t>(total * std::pow(1.0 * step / count, 1.7));
    if (taken < kFewestSamples || taken == frames.back().samples) continue;
    // Small fits are cheap, and a large mission should not begin with a long blank.
    for (std::size_t few = 10; step == 1 && 2 * few < taken; few *= 4)
      frames.push_back(maker.make(std::span(samples).first(few), grid, field));
    frames.push_back(maker.make(std::span(samples).first(taken), grid, field));
  }
  return frames;
}

}  // namespace flotilla::web
