#include "app/web/report/mission_frames.hpp"

#include <cmath>

namespace flotilla::web {
namespace {

/// Taken from the mission's own maps and scores, so that the report agrees with them.
Frame written_frame(const MissionResults& results) {
  const Field* field = shown_truth(results);
  Frame frame{results.time_s, results.screened.samples.size(), sharp_grid(results.scenario)};
  for (std::size_t i = 0; i < results.maps.size(); ++i) {
    const ParameterMap& map = results.maps[i];
    Layers layers = layers_of(*frame.grid, results.models[i]->summary().readings,
                              {frame.grid->pick(map.bands[0]), frame.grid->pick(map.bands[1])},
                              truth_on(*frame.grid, field, i, results.time_s));
    if (field != nullptr && !layers.map.mean.empty()) layers.score = map.score;
    frame.parameters.push_back(std::move(layers));
  }
  return frame;
}

/// The final models' maps at the last sample, on the grid of `written` and with its empty ponds.
Frame final_frame(const MissionResults& results, const Frame& written) {
  Frame frame{results.last_sample_s, written.samples, written.grid};
  for (std::size_t i = 0; i < results.models.size(); ++i) {
    const Layers& other = written.parameters[i];
    const Model& model = *results.models[i];
    Prediction map = model.predict({frame.grid->places, {&frame.time_s, 1}});
    for (std::size_t cell = 0; cell < other.map.mean.size(); ++cell) {
      if (std::isnan(other.map.mean[cell])) map.mean[cell] = map.sd[cell] = NAN;
    }
    Layers& layers = frame.parameters.emplace_back(
        layers_of(*frame.grid, other.readings, std::move(map),
                  truth_on(*frame.grid, shown_truth(results), i, frame.time_s)));
    score_at_sites(model, shown_truth(results), i, frame.time_s, layers);
  }
  return frame;
}

void add_probability(const ProbabilityLayer& probability, Frame& frame) {
  Layers& layers = frame.parameters[probability.parameter];
  std::vector<double> values = layers.map.mean;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (!std::isnan(values[cell])) values[cell] = probability.at(values[cell], layers.map.sd[cell]);
  }
  layers.extra.push_back({probability.title, "", std::move(values)});
}

}  // namespace

Result<MissionFrames> frames_of(const MissionResults& results, const Conclusions& conclusions) {
  MissionFrames frames{FLOTILLA_TRY(
      replay_frames(results.scenario, results.screened.samples, shown_truth(results)))};
  Frame written = written_frame(results);
  if (results.time_s == results.last_sample_s) {
    frames.replay.push_back(std::move(written));
  } else {
    frames.replay.push_back(final_frame(results, written));
    frames.exported = std::move(written);
  }
  if (const auto& probability = conclusions.probability) {
    for (Frame& frame : frames.replay) add_probability(*probability, frame);
    if (frames.exported) add_probability(*probability, *frames.exported);
  }
  return frames;
}

const Field* shown_truth(const MissionResults& results) {
  return results.truth && is_simulated(results.record) ? &*results.truth : nullptr;
}

std::shared_ptr<const CoarseGrid> sharp_grid(const Scenario& scenario) {
  return coarsen(scenario.water().grid(), scenario.water().water_cells(),
                 sharp_cells(scenario.mission.parameters_size()));
}

}  // namespace flotilla::web
