#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/model/model.hpp"

namespace flotilla {

/// The best linear prediction of one reading from some others.
struct Kriging {
  std::vector<double> weights;  ///< One for each of the others.
  double variance = 0;          ///< Of its error, noise included.
};

/// A parameter whose readings a model borrows.
struct Lender {
  std::size_t parameter = 0;
  double distance_m = 0;  ///< Its reading tells as much as one of the model's own this far away.
};

/// A fitted model's kernel without its readings. A question about a few dozen places then costs the
/// same however many readings there are elsewhere. Variances are shares of the readings' own.
class Prior {
 public:
  virtual ~Prior() = default;

  /// As `Model::forecast`, had only `known` been measured. A fit cannot tell noise from detail
  /// finer than its readings, so the noise is taken as detail of length scale `detail_m`.
  /// `lender_of` has for each of `known` 0, or 1 + the index in `lenders` of what was measured.
  [[nodiscard]] virtual std::unique_ptr<const VarianceForecast> forecast(
      const ModelInputs& known, std::span<const std::uint8_t> lender_of, const ModelInputs& targets,
      std::span<const double> weights, double detail_m) const = 0;
  /// Predicts the first of `inputs` from the rest.
  [[nodiscard]] virtual Kriging krige_first(const ModelInputs& inputs) const = 0;
  /// A reading that is a second old tells as much as a fresh one this far away. 0 if the field is
  /// static.
  [[nodiscard]] virtual double ageing_mps() const = 0;
  [[nodiscard]] virtual std::span<const Lender> lenders() const = 0;
};

/// The result may outlive the model. One that is no single Gaussian process, such as that of a
/// direction, is stood in for by a Matérn kernel with its length scale and noise.
std::shared_ptr<const Prior> prior_of(const Model& model);

}  // namespace flotilla
