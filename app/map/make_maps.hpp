#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/map/cross_validation.hpp"
#include "app/outputs/summary/model_findings.hpp"

namespace flotilla::mapping {

/// The result for one column of values.
struct MappedValue {
  std::string name;
  ModelFindings findings;
  std::optional<Validation> validation = {};
  std::optional<std::array<Raster, 2>> bands = {};  ///< The mean and the standard deviation.
  Prediction at_points = {};                        ///< For each usable row of `Survey::points`.
};

struct MapResult {
  Survey survey;
  std::vector<MappedValue> values;
};

/// Reads the request's files, then fits, validates and maps each value. It prints nothing and
/// writes nothing. `on_read` is shown the survey before the slow part begins.
Result<MapResult> make_maps(const MapRequest& request,
                            const std::function<void(const Survey&)>& on_read = {});

}  // namespace flotilla::mapping
