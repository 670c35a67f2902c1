#pragma once

#include <memory>
#include <vector>

#include "core/model/fitting/process_fitter.hpp"

namespace flotilla {

/// The model of Peralta (2022): one stationary kernel of unit variance, a fixed noise variance, and
/// a length scale that is fitted by marginal likelihood.
class ThesisFitter final : public ProcessFitter {
 public:
  static std::vector<OptionSpec> option_specs();

  ThesisFitter(Options options, const std::shared_ptr<const WaterMap>& water);

 private:
  [[nodiscard]] std::shared_ptr<const Model> fit_scalar(const Observations& observations,
                                                        std::span<const std::uint8_t> /*lender_of*/,
                                                        const FitFunction& fit_field,
                                                        const Model* /*previous*/) const override {
    return fit_field(observations);
  }
  [[nodiscard]] FeatureChoice feature_choice() const override { return choice_; }
  void train(TrainingSet training, Fit& fit) const override;
  [[nodiscard]] gp::KernelSpace kernels(const Features& features) const;

  FeatureChoice choice_;
  double size_m_;  ///< The longer side of the map.
};

}  // namespace flotilla
