#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "app/outputs/summary/model_findings.hpp"
#include "app/outputs/tables.hpp"
#include "app/outputs/text/summary.hpp"
#include "app/pictures/picture_formats.hpp"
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
  double last_sample_s = 0;
};

/// The probability that a parameter is past a threshold, at any place on any of its maps.
struct ProbabilityLayer {
  std::size_t parameter = 0;
  std::string title;
  std::function<double(double mean, double sd)> at;
};

/// What the outputs have found, for the terminal, the report and the pictures to show.
struct Conclusions {
  Summary summary;
  std::optional<ProbabilityLayer> probability = {};
};

/// A further output, which adds itself with `const OutputRegistry::Add kAdded({...});`.
struct Output {
  std::string name;
  std::function<Result<>(const MissionResults&, const std::filesystem::path& folder, Conclusions&)>
      write;
};

using OutputRegistry = Registry<Output>;

struct OutputOptions {
  std::optional<double> time_s = {};  ///< That the maps are for; else the latest sample's.
  PictureFormats pictures = {};
  std::string notes = {};  ///< Lines that the user has seen already, for the report to keep.
  /// Ends the summary with the caller's own checks. It gets the maps' scores, if there is a truth.
  std::function<void(std::span<const Score>, Summary&)> conclude = {};
};

/// Shows what all the outputs have found, as the report does. It adds itself like an output.
struct Presentation {
  std::string name;
  /// Returns lines that say where it is.
  std::function<Result<std::string>(const MissionResults&, const std::filesystem::path& folder,
                                    const Conclusions&, const OutputOptions&)>
      write;
};

/// Writes or refreshes every output beside mission.db, and returns a summary for the terminal.
Result<std::string> write_outputs(const std::filesystem::path& folder, const Scenario& scenario,
                                  const pb::Record& record, const OutputOptions& options = {});

/// Writes maps/NAME.tif so that a reader never sees half of it.
Result<> write_map(const std::filesystem::path& folder, const std::string& name,
                   std::span<const Raster> bands, std::optional<LonLat> origin);

}  // namespace flotilla
