#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/model/model.hpp"
#include "core/model/screening.hpp"

namespace flotilla {

/// What the reader of one parameter's map should know of how it was made.
struct ModelFindings {
  ModelSummary model;
  SensorCalibration calibration = {};
  std::string left_empty = {};  ///< Names the ponds with no readings, if there are any.

  /// For the terminal, each line indented.
  [[nodiscard]] std::string text() const;
  /// One sentence a finding.
  [[nodiscard]] std::vector<std::string> lines() const;
  /// Adds to the parameter's entry in summary.json.
  void add_to(nlohmann::ordered_json& entry) const;
};

}  // namespace flotilla
