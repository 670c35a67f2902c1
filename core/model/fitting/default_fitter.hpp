#pragma once

#include <memory>
#include <vector>

#include "core/model/fitting/process_fitter.hpp"

namespace flotilla {

/// A river's size is taken from its length, and a lake's from its area.
double size_of_m(const WaterMap& water);

/// A warped Gaussian process that learns how smooth the field is, and knows the shoreline.
class DefaultFitter final : public ProcessFitter {
 public:
  static std::vector<OptionSpec> option_specs();

  DefaultFitter(Options options, const std::shared_ptr<const WaterMap>& water);

 private:
  [[nodiscard]] std::shared_ptr<const Model> fit_scalar(const Observations& observations,
                                                        std::span<const std::uint8_t> lender_of,
                                                        const FitFunction& fit_field,
                                                        const Model* previous) const override;
  [[nodiscard]] Relations relations(const Observations& observations,
                                    const Relations& earlier) const override;
  [[nodiscard]] FeatureChoice feature_choice() const override;
  void train(TrainingSet training, Fit& fit) const override;

  double size_m_;  ///< Of the water, by which length scales are first guessed.
};

}  // namespace flotilla
