#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/model/fitter.hpp"
#include "core/model/fitting/fitted_model.hpp"
#include "core/model/gp/tuning.hpp"

namespace flotilla {

/// The usable readings, standardised.
struct TrainingSet {
  gp::Readings readings;
  bool varies = false;  ///< False if all the values are the same.
};

/// When hyperparameters are tuned, and on what.
struct TuningSchedule {
  /// Up to this many readings the exact likelihood is used, and past it a composite one.
  gp::Index max_exact_readings = 0;
  /// In a small survey, the share by which the readings must grow between tunings.
  double small_survey_growth = 0;
};

/// What the Gaussian-process models share: choosing the usable readings, standardising them, and
/// adding to the previous fit where that is cheaper than fitting afresh.
class ProcessFitter : public ModelFitter {
 public:
  using ModelFitter::fit;
  [[nodiscard]] std::shared_ptr<const Model> fit(const Observations& observations,
                                                 const Model* previous) const final;

 protected:
  ProcessFitter(Options options, std::shared_ptr<const WaterMap> water)
      : options_(std::move(options)), water_(std::move(water)) {}

  /// The options that every such model has.
  static std::vector<OptionSpec> common_option_specs();
  [[nodiscard]] const Options& options() const { return options_; }
  /// It takes some milliseconds to analyse, so that waits until it is first needed.
  [[nodiscard]] const std::shared_ptr<const Shoreline>& shoreline() const;

  /// Fits a parameter that is no direction, by means of `fit_field`, before its stated bounds
  /// apply. `lender_of` is as in `PooledValues`.
  [[nodiscard]] virtual std::shared_ptr<const Model> fit_scalar(
      const Observations& observations, std::span<const std::uint8_t> lender_of,
      const FitFunction& fit_field, const Model* previous) const = 0;
  /// The parameters to borrow readings from.
  [[nodiscard]] virtual Relations relations(const Observations& /*observations*/,
                                            const Relations& /*earlier*/) const {
    return {};
  }
  [[nodiscard]] virtual FeatureChoice feature_choice() const = 0;
  /// Completes `fit`, which comes with its features, its standardisation and the last history.
  virtual void train(TrainingSet training, Fit& fit) const = 0;

  /// Updates `history.tuning` and `history.space`, if the readings have changed enough since they
  /// were found.
  static void retune(std::span<const gp::KernelSpace> spaces, const TrainingSet& training,
                     const TuningSchedule& schedule, FitHistory& history);
  /// Sets the posterior, exact or tiled, and the kernel's part of the summary. `size_m` stands for
  /// the length scales of a model that ignores position.
  void solve(const gp::Kernel& kernel, const gp::Readings& readings, double size_m, Fit& fit) const;
  /// The share of the readings' variance that the fit cannot predict, by leave-one-out.
  static double unexplained_share(const Fit& fit);
  /// Raises `summary.negligible` to a tenth of the model's own error.
  static void widen_tolerance(double unexplained_share, ModelSummary& summary);

 private:
  [[nodiscard]] std::shared_ptr<const Model> fit_process(const ModelInputs& inputs,
                                                         std::span<const double> values,
                                                         const PooledValues& pool,
                                                         const FittedModel* previous) const;
  [[nodiscard]] std::vector<std::size_t> usable_rows(const ModelInputs& inputs,
                                                     std::span<const double> values,
                                                     std::size_t first) const;
  /// Adds to a tiled model the readings that follow those it has, if it has room.
  [[nodiscard]] std::optional<Fit> extend(const Fit& before, const ModelInputs& inputs,
                                          std::span<const double> values,
                                          const PooledValues& pool) const;
  [[nodiscard]] Fit refit(const ModelInputs& inputs, std::span<const double> values,
                          const PooledValues& pool, FitHistory history) const;

  Options options_;
  std::shared_ptr<const WaterMap> water_;
  mutable std::once_flag analysed_;
  mutable std::shared_ptr<const Shoreline> shoreline_;
};

}  // namespace flotilla
