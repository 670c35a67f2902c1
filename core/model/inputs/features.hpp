#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/model/gp/matrix.hpp"
#include "core/model/inputs/shoreline.hpp"
#include "core/model/model.hpp"

namespace flotilla {

/// Which inputs a model uses.
struct FeatureChoice {
  bool position = true;
  bool time = false;
  bool diagonals =
      false;  ///< Position along the two diagonals too, so that a field can have a grain.
  std::shared_ptr<const Shoreline> shoreline = {};  ///< Only with position.
  std::size_t lenders = 0;  ///< How many other parameters' readings are among its own.
};

/// The rows of the input matrix that hold each kind of feature.
struct FeatureRows {
  using Rows = std::vector<std::size_t>;
  Rows position;
  Rows detours;
  Rows offshore;
  Rows diagonals;
  Rows time;
  Rows covariates;
  Rows lenders;  ///< Each is 1 for a reading borrowed from that lender, and else 0.
  std::size_t size = 0;
};

/// Turns points into the inputs of a Gaussian process.
class Features {
 public:
  /// Covariates are standardised, and the span of time is taken, over the `chosen` of `readings`.
  Features(FeatureChoice choice, const ModelInputs& readings, std::span<const std::size_t> chosen);

  [[nodiscard]] const FeatureRows& rows() const { return rows_; }
  /// The span of the readings' times, or a minute if that is more.
  [[nodiscard]] double duration_s() const { return std::max(latest_s_ - earliest_s_, 60.0); }

  /// Those of `points`, from `first` on, at which every input that `choice` uses is finite.
  static std::vector<std::size_t> complete(const FeatureChoice& choice, const ModelInputs& points,
                                           std::size_t first);
  /// Takes in the times of further readings.
  void note_times(const ModelInputs& readings, std::span<const std::size_t> chosen);

  /// Covariates that are not given take their means.
  [[nodiscard]] gp::Matrix of(const ModelInputs& points) const;
  /// `lender_of` is as in `PooledValues`.
  [[nodiscard]] gp::Matrix of(const ModelInputs& points, std::span<const std::size_t> chosen,
                              std::span<const std::uint8_t> lender_of) const;

 private:
  void write(const ModelInputs& points, std::size_t point, gp::Matrix& inputs,
             gp::Index column) const;

  FeatureChoice choice_;
  FeatureRows rows_;
  double earliest_s_ = 0;
  double latest_s_ = 0;
  std::vector<double> covariate_means_;
  std::vector<double> covariate_scales_;
};

struct Standardisation {
  double offset = 0;
  double scale = 1;
  bool varies = false;
};

/// The mean and deviation. Values that do not vary take their scale from their size.
Standardisation standardisation(const gp::Row& values);

}  // namespace flotilla
