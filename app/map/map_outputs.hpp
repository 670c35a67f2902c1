#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "app/map/cross_validation.hpp"

namespace flotilla::mapping {

/// What came of one --value.
struct MappedValue {
  std::string name;
  ModelSummary model;
  std::optional<Validation> validation = {};
  std::optional<std::array<Raster, 2>> bands = {};
  Prediction at_points = {};  ///< For each usable row of --predict.
};

/// Refuses, before any work is done, a folder where the results would replace something else.
Result<> check_output_folder(const MapRequest& request);

/// Which rows were used and which were not, for the terminal.
std::string reading_text(const MapRequest& request, const Survey& survey);

/// Writes every output, and returns a summary for the terminal.
Result<std::string> write_map_outputs(const MapRequest& request, const Survey& survey,
                                      std::span<const MappedValue> values);

}  // namespace flotilla::mapping
