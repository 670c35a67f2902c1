#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/model/fitting/sharing.hpp"
#include "core/model/gp/tiled_process.hpp"
#include "core/model/gp/warp.hpp"
#include "core/model/inputs/features.hpp"
#include "core/model/model.hpp"
#include "core/optimise/minimise.hpp"

namespace flotilla {

/// A factor on the variance, for what a fit to few readings cannot know: that its hyperparameters
/// are uncertain, and that a rough field has heavy tails, most of all along the shore.
struct VarianceInflation {
  double everywhere = 1;
  double at_shore = 0;
  double floor = 0;  ///< Added to the process's variance, before those factors.
};

/// What held-out stretches of a track show to be missing from the variance, in the warped space.
struct HeldOutInflation {
  double factor = 0;  ///< Times the process's own variance.
  double floor = 0;   ///< No further readings lower this part.
};

/// What one fit hands on to the next.
struct FitHistory {
  Minimum tuning;
  std::size_t space = 0;                     ///< Which of the kernel spaces the tuning is in.
  std::optional<HeldOutInflation> held_out;  ///< Worked out once for each tuning.
  std::size_t tuned_at = 0;                  ///< The number of readings then.
  std::size_t searched_at = 0;               ///< The same, for the last search from several starts.
  std::optional<double> least_noise_variance;  ///< Worked out once for each tuning.
  std::size_t rows = 0;                        ///< Given to the fit, missing ones included.
  std::uint64_t checksum = 0;                  ///< Of those rows' values.
};

struct Fit {
  Features features;
  ModelSummary summary;
  gp::Warp warp;  ///< Of the standardised values.
  VarianceInflation inflation;
  FitHistory history;
  Relations relations;
  /// Exact, unless there are tiles. Then it is null, or their overview with planned readings added.
  std::shared_ptr<const gp::Process> process;
  std::optional<gp::TiledProcess> tiles;

  [[nodiscard]] std::shared_ptr<const gp::Process> joint_process() const {
    return process ? process : tiles->overview();
  }
};

/// A Gaussian process, in the parameter's own units.
class FittedModel final : public Model {
 public:
  explicit FittedModel(Fit fit) : fit_(std::move(fit)) {}

  [[nodiscard]] const Fit& fit() const { return fit_; }

  [[nodiscard]] Prediction predict(const ModelInputs& points) const override;
  [[nodiscard]] std::vector<double> predict_mean(const ModelInputs& points) const override;
  [[nodiscard]] std::shared_ptr<const Model> conditioned_on(
      const ModelInputs& planned) const override;
  [[nodiscard]] std::vector<double> covariance(const ModelInputs& a,
                                               const ModelInputs& b) const override;
  [[nodiscard]] std::unique_ptr<const VarianceForecast> forecast(
      const ModelInputs& targets, std::span<const double> weights) const override;
  [[nodiscard]] ModelSummary summary() const override { return fit_.summary; }

 private:
  /// Of the process, and NaN where an input is missing. `variances` may be null.
  [[nodiscard]] gp::Row warped_means(const gp::Matrix& inputs, double* variances) const;
  [[nodiscard]] std::vector<double> in_own_units(const gp::Row& warped) const;
  /// What turns the process's deviation into the reported one.
  [[nodiscard]] gp::Row sd_factors(const gp::Matrix& inputs, const gp::Row& warped) const;
  /// The same for the joint process, which is cheaper to ask than the tiles.
  [[nodiscard]] gp::Row joint_sd_factors(const gp::Matrix& inputs) const;

  Fit fit_;
};

}  // namespace flotilla
