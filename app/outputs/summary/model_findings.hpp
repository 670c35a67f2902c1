#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "app/outputs/text/summary.hpp"
#include "core/model/model.hpp"
#include "core/model/screening.hpp"

namespace flotilla {

/// What the reader of one parameter's map should know of how it was made.
struct ModelFindings {
  ModelSummary model;
  SensorCalibration calibration = {};
  std::string left_empty = {};  ///< Names the ponds with no readings, if there are any.

  /// Adds a line for each finding, under the name of its parameter.
  void add_to(Summary& summary, const std::string& parameter) const;
  /// Adds to the parameter's entry in summary.json.
  void add_to(nlohmann::ordered_json& entry) const;
};

}  // namespace flotilla
