#include "core/model/prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/model/adjustments/adjusted_model.hpp"
#include "core/model/fitting/fitted_model.hpp"

namespace flotilla {
namespace {

/// Of the fitted noise, the share that a forecast takes for detail of the field.
constexpr double kDetailShare = 0.8;

class KernelPrior final : public Prior {
 public:
  KernelPrior(Features features, gp::Kernel kernel, const Relations& relations = {})
      : features_(std::move(features)), kernel_(std::move(kernel)) {
    const FeatureRows& rows = features_.rows();
    for (std::size_t i = 0; i < rows.lenders.size(); ++i)
      lenders_.push_back({relations.lenders[i].other, metres_per_unit(rows.lenders[i])});
  }

  [[nodiscard]] std::unique_ptr<const VarianceForecast> forecast(
      const ModelInputs& known, std::span<const std::uint8_t> lender_of, const ModelInputs& targets,
      std::span<const double> weights, double detail_m) const override {
    std::vector<std::size_t> all(known.positions.size());
    std::iota(all.begin(), all.end(), 0);
    gp::Readings readings{features_.of(known, all, lender_of), gp::Row::Zero(std::ssize(all))};
    const FittedModel local(
        {.features = features_,
         .summary = {.length_scale_m = detail_m},
         .process = std::make_shared<gp::Process>(with_detail(detail_m), readings)});
    return local.forecast(targets, weights);
  }

  [[nodiscard]] Kriging krige_first(const ModelInputs& inputs) const override {
    const gp::Matrix points = features_.of(inputs);
    gp::Matrix covariance = kernel_.between(gp::in(points), gp::in(points));
    covariance.diagonal().array() += kernel_.noise_variance;
    // The first row of the precision matrix holds both (Rasmussen and Williams, equation 5.12).
    const gp::Matrix whitening = gp::whitener(std::move(covariance));
    const gp::Matrix precision =
        gp::product(gp::in(whitening.leftCols(1).transpose()), gp::in(whitening));
    Kriging kriging{.variance = 1 / precision(0, 0)};
    for (gp::Index i = 1; i < precision.cols(); ++i) {
      kriging.weights.push_back(-precision(0, i) * kriging.variance);
    }
    return kriging;
  }

  [[nodiscard]] double ageing_mps() const override {
    const FeatureRows& rows = features_.rows();
    return rows.time.empty() || rows.position.empty() ? 0 : metres_per_unit(rows.time[0]);
  }

  [[nodiscard]] std::span<const Lender> lenders() const override { return lenders_; }

 private:
  /// The distance over which the field changes as much as over one unit of that feature.
  [[nodiscard]] double metres_per_unit(std::size_t row) const {
    const std::vector<double>& weights = kernel_.terms.front().weights;
    return std::sqrt(weights[row] / weights[features_.rows().position[0]]);
  }

  [[nodiscard]] gp::Kernel with_detail(double detail_m) const {
    const FeatureRows& rows = features_.rows();
    gp::Term detail{gp::Family::kMatern32, kDetailShare * kernel_.noise_variance, 1,
                    std::vector<double>(rows.size)};
    for (const std::size_t row : rows.position) detail.weights[row] = std::pow(detail_m, -2);
    for (const std::size_t row : rows.time)
      detail.weights[row] = std::pow(ageing_mps() / detail_m, 2);
    gp::Kernel kernel = kernel_;
    kernel.noise_variance *= 1 - kDetailShare;
    kernel.terms.push_back(std::move(detail));
    return kernel;
  }

  Features features_;
  gp::Kernel kernel_;
  std::vector<Lender> lenders_;
};

}  // namespace

std::shared_ptr<const Prior> prior_of(const Model& model) {
  if (const auto* fitted = dynamic_cast<const FittedModel*>(unadjusted(&model))) {
    return std::make_shared<KernelPrior>(
        fitted->fit().features, fitted->fit().joint_process()->kernel(), fitted->fit().relations);
  }
  constexpr double kMinNoiseVariance = 1e-4;
  const ModelSummary summary = model.summary();
  const double weight = std::pow(summary.length_scale_m, -2);
  return std::make_shared<KernelPrior>(
      Features({}, {}, {}),
      gp::Kernel{{{gp::Family::kMatern32, 1, 1, {weight, weight}}},
                 std::max(std::pow(summary.noise_sd / summary.scale, 2), kMinNoiseVariance),
                 1});
}

}  // namespace flotilla
