#include "core/model/model.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/gp/tuning.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

using gp::Index;
using gp::Matrix;
using Role = gp::Slot::Role;

Matrix inputs_of(std::span<const Point> positions) {
  return Matrix::Map(&positions.data()->x, std::ssize(positions), 2).transpose();
}

class ExactModel final : public Model {
 public:
  ExactModel(const gp::Kernel& kernel, gp::Readings data, ModelSummary summary, Minimum tuning)
      : readings(std::move(data)),
        process(kernel, readings),
        facts(summary),
        tuned(std::move(tuning)) {}

  [[nodiscard]] Prediction predict(const Sites& sites) const override {
    Prediction result{std::vector<double>(sites.positions.size()),
                      std::vector<double>(sites.positions.size())};
    process.predict(inputs_of(sites.positions), result.mean.data(), result.sd.data());
    for (double& mean : result.mean) mean = facts.offset + facts.scale * mean;
    for (double& sd : result.sd) sd = facts.scale * std::sqrt(sd);
    return result;
  }
  [[nodiscard]] std::vector<double> predict_mean(const Sites& sites) const override {
    return predict(sites).mean;
  }
  [[nodiscard]] std::shared_ptr<const Model> conditioned_on(const Sites& planned) const override {
    const Matrix inputs = inputs_of(planned.positions);
    const Index size = readings.size() + inputs.cols();
    gp::Readings more{Matrix(2, size), gp::Row(size), gp::Row::Ones(size)};
    more.inputs.leftCols(readings.size()) = readings.inputs;
    more.inputs.rightCols(inputs.cols()) = inputs;
    more.values.head(readings.size()) = readings.values;
    process.predict(inputs, more.values.data() + readings.size(), nullptr);
    return std::make_shared<ExactModel>(process.kernel(), std::move(more), facts, tuned);
  }
  [[nodiscard]] ModelSummary summary() const override { return facts; }

  gp::Readings readings;
  gp::Process process;
  ModelSummary facts;
  Minimum tuned;
};

class Fitter final : public ModelFitter {
 public:
  explicit Fitter(gp::KernelSpace space) : space_(std::move(space)) {}

  [[nodiscard]] std::shared_ptr<const Model> fit(const Sites& sites, std::span<const double> values,
                                                 const Model* previous) const override {
    std::vector<Point> positions;
    std::vector<double> kept;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i])) continue;
      positions.push_back(sites.positions[i]);
      kept.push_back(values[i]);
    }
    const Index size = std::ssize(kept);
    gp::Readings readings{inputs_of(positions), gp::Row::Map(kept.data(), size),
                          gp::Row::Ones(size)};
    ModelSummary summary{.readings = kept.size()};
    if (size > 0) summary.offset = readings.values.mean();
    readings.values.array() -= summary.offset;
    const double spread = std::sqrt(readings.values.squaredNorm() / std::max<Index>(size, 1));
    const bool varies = spread > 1e-12 * std::abs(summary.offset);
    if (varies) summary.scale = spread;
    readings.values /= summary.scale;

    const auto* before = dynamic_cast<const ExactModel*>(previous);
    Minimum tuned{.x = std::vector<double>(space_.dials.size())};
    if (varies && size > 2) {
      tuned = gp::tune(space_, {&readings, 1}, before != nullptr ? &before->tuned : nullptr,
                       size < 12 || size % 8 == 0);
    }
    const gp::Kernel kernel = space_.at(tuned.x);
    summary.length_scale_m = 1 / std::sqrt(kernel.terms[0].weights[0]);
    summary.noise_sd = summary.scale * std::sqrt(kernel.noise_variance);
    return std::make_shared<ExactModel>(kernel, std::move(readings), summary, std::move(tuned));
  }

 private:
  gp::KernelSpace space_;
};

}  // namespace

Result<std::shared_ptr<const ModelFitter>> make_model_fitter(
    const Choice& choice, const std::shared_ptr<const WaterMap>& water) {
  const std::vector<std::string> names{"default", "thesis"};
  if (std::ranges::count(names, choice.name) == 0) return unknown_name("model", choice.name, names);
  const std::vector<std::string> kernels{"squared-exponential", "matern32", "matern52",
                                         "rational-quadratic"};
  const std::vector<OptionSpec> specs{
      {.name = "kernel", .default_value = kernels[0], .choices = kernels}};
  const Options options = FLOTILLA_TRY(Options::check("model", specs, choice.options));
  const Point extent = water->bounds().max - water->bounds().min;
  const double weight = 1 / std::pow(0.1 * std::max(extent.x, extent.y), 2);
  const auto place = std::ranges::find(kernels, options.text("kernel")) - kernels.begin();
  gp::KernelSpace space{
      .centre = {{{static_cast<gp::Family>(place == 0 ? 0 : place + 1), 1, 1, {weight, weight}}},
                 0.01},
      .dials = {{{{Role::kLength, 0, 0}, {Role::kLength, 0, 1}}, 0, -2.5, 2.5}},
      .starts = {{0}, {1}, {-1}}};
  if (choice.name == "default") {
    space.centre = {{{gp::Family::kRationalQuadratic, 1, 1, {weight / 4, weight / 4}}}, 1e-3, 1};
    space.dials[0].prior_sd = 0.7;
    space.dials.push_back({{{Role::kVariance}}, 1});
    space.dials.push_back({{{Role::kShape}}, 1});
    space.dials.push_back({{{Role::kNoise}}, 2.5});
  }
  return std::make_shared<Fitter>(std::move(space));
}

}  // namespace flotilla
