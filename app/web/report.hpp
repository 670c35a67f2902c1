#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/sample.hpp"
#include "messages/record.pb.h"
#include "messages/scenario.hpp"

// Reports are single HTML files that open offline. That of `run`, `serve` and `export` adds itself
// to the OutputRegistry. Each also draws the files overlays/*.geojson that lie beside it.

namespace flotilla {

/// Shown as it is, such as {"Cross-validated R²", "0.71"}.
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
};

Result<> write_map_report(const MapReport& report, const std::filesystem::path& file);

/// The replay of a mission that went wrong, under a headline that says what broke. Its timeline
/// includes the scheduled faults. The record may be unfinished or empty.
Result<> write_failure_report(const Scenario& scenario, const pb::Record& record,
                              const std::string& headline, const std::filesystem::path& file);

}  // namespace flotilla
