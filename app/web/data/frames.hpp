#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/analysis/final_models.hpp"
#include "app/web/data/coarse_grid.hpp"
#include "sim/score.hpp"

namespace flotilla::web {

/// A further map of a parameter, such as the probability that it exceeds a threshold.
struct ExtraLayer {
  std::string name;
  std::string unit;
  std::vector<double> values;
};

/// What is known of one parameter. Each list is empty, or has a value for each of the grid's cells.
struct Layers {
  std::size_t readings = 0;
  Prediction map = {};
  std::vector<double> truth = {};
  double mean_sd = 0;
  std::optional<Score> score = {};
  std::vector<ExtraLayer> extra = {};
};

/// The maps at one moment of a mission.
struct Frame {
  double time_s = 0;
  std::size_t samples = 0;
  std::shared_ptr<const CoarseGrid> grid;  ///< Null where only the scores are kept.
  std::vector<Layers> parameters = {};

  [[nodiscard]] Frame scores_only() const;
};

/// How many cells each parameter gets in the latest frame, and in the earlier ones.
std::size_t sharp_cells(std::size_t parameters);
std::size_t rough_cells(std::size_t parameters);

/// Works out `mean_sd` and, if there is a truth, `score`.
Layers layers_of(const CoarseGrid& grid, std::size_t readings, Prediction map,
                 std::vector<double> truth);

/// Empty without a field.
std::vector<double> truth_on(const CoarseGrid& grid, const Field* field, std::size_t parameter,
                             double time_s);

/// In a survey of sites, the truth is known only there, so that is where a mapped layer is scored.
void score_at_sites(const Model& model, const Field* field, std::size_t parameter, double time_s,
                    Layers& layers);

/// Whether a made-up truth stands behind the record: it has boats, and none is real.
bool is_simulated(const pb::Record& record);

/// Maps a growing list of samples with the mission's model, each fit starting from the last.
class FrameMaker {
 public:
  static Result<FrameMaker> open(const Scenario& scenario);

  /// With `calibrations`, one a parameter, deviations allow for the sensors' systematic error.
  Frame make(std::span<const Sample> samples, const std::shared_ptr<const CoarseGrid>& grid,
             const Field* field, std::span<const SensorCalibration> calibrations = {});

 private:
  explicit FrameMaker(SurveyFitter fitter) : fitter_(std::move(fitter)) {}

  SurveyFitter fitter_;
  Models models_;
};

/// Rough frames from the start of a mission to just short of its last sample. They are closer
/// together early on, when the map changes fastest, and fewer for a large mission.
Result<std::vector<Frame>> replay_frames(const Scenario& scenario, std::vector<Sample> samples,
                                         const Field* field);

}  // namespace flotilla::web
