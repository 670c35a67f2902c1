#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/model/fitting/process_fitter.hpp"

namespace flotilla {

/// A warped Gaussian process that learns how smooth the field is, and knows the shoreline.
class DefaultFitter final : public ProcessFitter {
 public:
  static std::vector<OptionSpec> option_specs();

  DefaultFitter(Options options, std::shared_ptr<const WaterMap> water);

 private:
  [[nodiscard]] const FeatureChoice& feature_choice() const override;
  void train(TrainingSet training, Fit& fit) const override;

  std::shared_ptr<const WaterMap> water_;
  double size_m_;  ///< Of the water, by which length scales are first guessed.
  mutable std::once_flag chosen_;
  mutable FeatureChoice choice_;
};

}  // namespace flotilla
