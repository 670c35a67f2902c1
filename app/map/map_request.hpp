#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "drivers/table/read_samples.hpp"

namespace flotilla::mapping {

struct ValidationOptions {
  int folds = 5;    ///< 0 for no cross-validation.
  int repeats = 0;  ///< 0 picks a number to suit the table's size.
  std::optional<bool> blocks = {};
  std::uint64_t seed = 1;
};

/// A number for one of the values, or for all of them.
struct NumberFor {
  std::string value_name;  ///< Empty for all.
  double number = 0;
};

/// What `flotilla map` was asked to do.
struct MapRequest {
  SampleFile samples;
  std::filesystem::path out;
  std::filesystem::path area;
  std::string area_crs;
  double cell_m = 0;
  Choice model;
  ValidationOptions validation;

  std::vector<NumberFor> lowest;
  std::vector<NumberFor> highest;
  std::vector<NumberFor> shore_value;
  bool screening = true;
  std::string sensor;  ///< The column that says which sensor took a row; if empty, found by name.

  std::string depth;  ///< The column, if depth is an input. It is read as a last covariate.
  std::optional<double> at_depth;
  std::string at_time;

  std::filesystem::path predict;
  std::filesystem::path grid;
  std::string points_crs;            ///< Of `predict` and `grid`.
  std::vector<std::string> rasters;  ///< Each is FILE or COVARIATE=FILE.

  [[nodiscard]] bool has_depth() const { return !depth.empty(); }
};

}  // namespace flotilla::mapping
