#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "app/outputs/summary/model_findings.hpp"
#include "app/outputs/tables.hpp"
#include "core/registry.hpp"
#include "sim/score.hpp"

namespace flotilla {

struct ParameterMap {
  std::array<Raster, 2> bands;  ///< Mean and standard deviation.
  std::optional<Score> score;   ///< None once a real boat has taken part.
  ModelFindings findings;
};

/// Everything that the outputs are made from.
struct MissionResults {
  const Scenario& scenario;
  const pb::Record& record;
  double time_s = 0;  ///< The mission time that the maps are for.
  ScreenedSamples screened;
  std::vector<Track> tracks;
  Models models;
  std::optional<Field> truth;  ///< None once a real boat has taken part.
  std::vector<ParameterMap> maps;
};

/// A further output, such as a report, that adds itself with `const OutputRegistry::Add
/// kAdded({...});`.
struct Output {
  std::string name;
  /// Returns lines for the closing summary, if it has anything to say.
  std::function<Result<std::string>(const MissionResults&, const std::filesystem::path& folder)>
      write;
};

using OutputRegistry = Registry<Output>;

/// Writes or refreshes every output beside mission.db, and returns a summary for the terminal.
/// Maps are for `time_s`, or else for the latest sample's time. `scores` gets theirs, if there is a
/// truth.
Result<std::string> write_outputs(const std::filesystem::path& folder, const Scenario& scenario,
                                  const pb::Record& record, std::optional<double> time_s = {},
                                  std::vector<Score>* scores = nullptr);

/// Writes maps/NAME.tif so that a reader never sees half of it.
Result<> write_map(const std::filesystem::path& folder, const std::string& name,
                   std::span<const Raster> bands, std::optional<LonLat> origin);

}  // namespace flotilla
