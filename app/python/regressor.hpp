#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/fitter.hpp"

namespace flotilla::python {

/// A model that is fitted to positions as users have them, with no mission round it.
class Regressor {
 public:
  struct Settings {
    std::string shoreline;  ///< Any map of the water; may be empty.
    std::string crs;        ///< Of the positions, or "local"; empty for longitude and latitude.
    Choice model;
    ParameterTraits traits;
  };

  /// Row by row, east and north and then any covariates.
  struct Rows {
    std::span<const double> numbers;
    std::size_t width = 0;
  };

  static Result<Regressor> fit(const Settings& settings, Rows rows, std::span<const double> values);

  /// The rows must be as wide as those of the fit.
  [[nodiscard]] Result<Prediction> predict(Rows rows, bool with_sd) const;
  [[nodiscard]] ModelSummary summary() const { return model_->summary(); }

 private:
  /// In degrees, unless the system is local.
  [[nodiscard]] Result<Path> positions_of(Rows rows) const;
  void move_to_frame(Path& positions) const;
  Result<std::shared_ptr<const WaterMap>> place_in_water(const std::string& file, Path& positions);
  Result<std::shared_ptr<const WaterMap>> place_alone(Path& positions);

  std::string crs_;
  std::optional<LonLat> origin_;
  Point offset_;  ///< With no origin: the frame's zero, in the user's own metres.
  std::shared_ptr<const Model> model_;
};

}  // namespace flotilla::python
