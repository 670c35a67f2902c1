#include "planners/session/covariate_models.hpp"

#include <algorithm>
#include <utility>

#include "core/land/survey_area.hpp"

namespace flotilla {
namespace {

using LandPointer = std::shared_ptr<const SurveyArea>;

/// The same inputs with their covariates, which last as long as it does.
class Surveyed {
 public:
  Surveyed(const SurveyArea& land, const ModelInputs& inputs)
      : inputs_(inputs), covariates_(land.covariates_at(inputs.positions)) {}

  [[nodiscard]] ModelInputs inputs() const {
    return {inputs_.positions, inputs_.times_s, covariates_};
  }

 private:
  ModelInputs inputs_;
  std::vector<double> covariates_;
};

class LandForecast final : public VarianceForecast {
 public:
  LandForecast(std::unique_ptr<const VarianceForecast> inner, LandPointer land)
      : inner_(std::move(inner)), land_(std::move(land)) {}

  [[nodiscard]] double mean_variance(const ModelInputs& planned,
                                     std::span<Point> gradient) const override {
    return inner_->mean_variance(Surveyed(*land_, planned).inputs(), gradient);
  }

 private:
  std::unique_ptr<const VarianceForecast> inner_;
  LandPointer land_;
};

class LandModel final : public Model {
 public:
  LandModel(std::shared_ptr<const Model> inner, LandPointer land)
      : inner_(std::move(inner)), land_(std::move(land)) {}

  [[nodiscard]] const Model* inner() const { return inner_.get(); }

  [[nodiscard]] Prediction predict(const ModelInputs& inputs) const override {
    return inner_->predict(at(inputs).inputs());
  }
  [[nodiscard]] std::vector<double> predict_mean(const ModelInputs& inputs) const override {
    return inner_->predict_mean(at(inputs).inputs());
  }
  [[nodiscard]] std::shared_ptr<const Model> conditioned_on(
      const ModelInputs& planned) const override {
    return std::make_shared<LandModel>(inner_->conditioned_on(at(planned).inputs()), land_);
  }
  [[nodiscard]] std::vector<double> covariance(const ModelInputs& a,
                                               const ModelInputs& b) const override {
    return inner_->covariance(at(a).inputs(), at(b).inputs());
  }
  [[nodiscard]] std::unique_ptr<const VarianceForecast> forecast(
      const ModelInputs& targets, std::span<const double> weights) const override {
    return std::make_unique<LandForecast>(inner_->forecast(at(targets).inputs(), weights), land_);
  }
  [[nodiscard]] ModelSummary summary() const override {
    ModelSummary summary = inner_->summary();
    for (const LandSpec::Covariate& covariate : land_->land().covariates) {
      summary.shortest_length_m =
          std::min(summary.shortest_length_m, covariate.elsewhere.grid.cell_m);
    }
    return summary;
  }

 private:
  [[nodiscard]] Surveyed at(const ModelInputs& inputs) const { return {*land_, inputs}; }

  std::shared_ptr<const Model> inner_;
  LandPointer land_;
};

class LandFitter final : public ModelFitter {
 public:
  LandFitter(std::shared_ptr<const ModelFitter> inner, LandPointer land)
      : inner_(std::move(inner)), land_(std::move(land)) {}

  using ModelFitter::fit;
  [[nodiscard]] std::shared_ptr<const Model> fit(const Observations& observations,
                                                 const Model* previous) const override {
    const auto* own = dynamic_cast<const LandModel*>(previous);
    const Surveyed surveyed(*land_, observations.inputs);
    Observations with_covariates = observations;
    with_covariates.inputs = surveyed.inputs();
    return std::make_shared<LandModel>(
        inner_->fit(with_covariates, own != nullptr ? own->inner() : nullptr), land_);
  }

 private:
  std::shared_ptr<const ModelFitter> inner_;
  LandPointer land_;
};

}  // namespace

Result<std::shared_ptr<const ModelFitter>> make_area_fitter(const Choice& choice,
                                                            const LandPointer& area) {
  auto fitter = FLOTILLA_TRY(make_model_fitter(choice, area->map()));
  if (area->land().covariates.empty()) return fitter;
  return std::make_shared<LandFitter>(std::move(fitter), area);
}

}  // namespace flotilla
