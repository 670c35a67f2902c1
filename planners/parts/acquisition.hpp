#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/planner.hpp"

namespace flotilla {

// The acquisition functions of Peralta (2022), section 3.4, for a normal prediction with deviation
// `sd` whose mean improves on the best reading by `gain`.
double probability_of_improvement(double gain, double sd);
double expected_improvement(double gain, double sd);
/// Expected improvement over the improvement's own deviation (Noè and Husmeier, 2018).
double scaled_expected_improvement(double gain, double sd);
/// Max-value entropy search (Wang and Jegelka, 2017); here `gain` is over a drawn optimum.
double max_value_entropy(double gain, double sd);

struct AcquisitionOptions {
  enum class Kind {
    kExpectedImprovement,
    kProbabilityOfImprovement,
    kScaledExpectedImprovement,
    kDeviation,
    kMaxValueEntropy,
    kPredictiveEntropy,  ///< Needs `Acquisition::suppose_measured`.
  };
  Kind kind = Kind::kExpectedImprovement;
  double xi = 1;  ///< The least improvement that counts, in standardised units.
  bool seeks_maximum = false;
};

/// The worth of measuring one parameter at given places, in standardised units.
class Acquisition {
 public:
  /// Keeps a reference to the request's model.
  Acquisition(const PlanRequest& request, std::size_t parameter, const AcquisitionOptions& options,
              Rng& rng);

  /// Predictive entropy is then what a stop at `place` would teach about each other place: the
  /// thesis's form of PESMOC (Garrido-Merchán and Hernández-Lobato, 2019), its equation 5.2.
  void suppose_measured(Point place);

  [[nodiscard]] std::vector<double> operator()(std::span<const Point> places) const;

 private:
  /// Standardised, and signed so that greater is better.
  [[nodiscard]] Prediction predict(const Model& model, std::span<const Point> places) const;
  [[nodiscard]] double worth(double mean, double sd) const;
  void draw_optima(std::span<const Point> nodes, Rng& rng);

  const Model* model_;
  ModelSummary summary_;
  AcquisitionOptions options_;
  double time_s_;
  double best_ = 0;
  std::vector<double> optima_;
  std::shared_ptr<const Model> supposed_;
};

}  // namespace flotilla
