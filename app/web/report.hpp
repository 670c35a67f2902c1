#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/outputs/text/summary.hpp"
#include "core/sample.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

// Reports are single HTML files that open offline, each with the summary that the terminal prints.
// That of `run`, `serve` and `export` adds itself as a Presentation. One that has a map also draws
// the files overlays/*.geojson that lie beside it.

namespace flotilla {

/// Shown as it is, such as {"Rows used", "60 of 62"}.
struct Fact {
  std::string label;
  std::string value;
};

struct MappedParameter {
  std::string name;
  std::string unit;
  /// Mean and standard deviation on one grid, with NaN on land. None shows the samples alone.
  std::span<const Raster> bands = {};
};

/// A map made from measured samples, with no fleet. All positions are in the local frame.
struct MapReport {
  std::string title;
  std::span<const Polygon> water;  ///< May be empty.
  std::optional<LonLat> origin;    ///< None where there is no georeference.
  std::span<const Sample> samples;
  std::vector<MappedParameter> parameters;  ///< In the order of each sample's values.
  std::vector<Fact> facts;
  Summary summary = {};
  /// For each parameter, the scores that head the page in place of the model's own uncertainty.
  std::vector<std::vector<Fact>> scores = {};
};

Result<> write_map_report(const MapReport& report, const std::filesystem::path& file);

struct MissionFailure {
  std::string headline;  ///< What broke in the replayed mission,
  double time_s = 0;     ///< and when.
  Summary summary = {};
};

/// The replay of a mission that went wrong. Its timeline includes the scheduled faults. The record
/// may be unfinished or empty.
Result<> write_failure_report(const Scenario& scenario, const pb::Record& record,
                              const MissionFailure& failure, const std::filesystem::path& file);

/// A report of tables and plots, with no map.
Result<> write_summary_report(const std::string& title, const Summary& summary,
                              const std::filesystem::path& file);

}  // namespace flotilla
