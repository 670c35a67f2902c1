#include "core/model/model.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <mutex>
#include <utility>

#include "core/model/fitted_model.hpp"
#include "core/model/kernels.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

using gp::Index;

constexpr std::array<std::pair<const char*, gp::Family>, 4> kThesisKernels{
    {{"squared-exponential", gp::Family::kSquaredExponential},
     {"matern32", gp::Family::kMatern32},
     {"matern52", gp::Family::kMatern52},
     {"rational-quadratic", gp::Family::kRationalQuadratic}}};

/// Up to this many readings the default model is tuned on all of them together.
constexpr Index kWholeLimitByPlace = 100;
/// Covariates bring more settings, which need more readings.
constexpr Index kWholeLimitWithCovariates = 256;
constexpr double kShortestDurationS = 60;

std::uint64_t checksum(std::span<const double> values) {
  std::uint64_t sum = 0;
  std::uint64_t place = 1;
  for (const double value : values) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    sum += (bits ^ (bits >> 32)) * (place += 2);
  }
  return sum;
}

bool begins_with(std::span<const double> values, const FitHistory& history) {
  return history.rows <= values.size() && checksum(values.first(history.rows)) == history.checksum;
}

/// The constants were set so that 95% intervals hold on the fields of docs/models.md.
Caution caution_for(double readings, double unexplained) {
  return {
      .everywhere = 1 + 2 / std::max(readings, 2.0) + std::min(0.38, 1.3 * std::cbrt(unexplained)),
      .at_shore = (3 + 300 / std::max(readings, 15.0)) * std::pow(unexplained, 1.5)};
}

/// The least length scale in metres among the terms that carry a fair part of the field.
double shortest_length_m(const gp::Kernel& kernel) {
  double weight = kernel.terms[0].weights[0];
  for (const gp::Term& term : kernel.terms) {
    if (term.variance > 0.01) weight = std::max(weight, term.weights[0]);
  }
  return 1 / std::sqrt(weight);
}

class Fitter final : public ModelFitter {
 public:
  Fitter(bool thesis, Options options, std::shared_ptr<const WaterMap> water)
      : thesis_(thesis), options_(std::move(options)), water_(std::move(water)) {}

  [[nodiscard]] std::shared_ptr<const Model> fit(const Sites& sites, std::span<const double> values,
                                                 const Model* previous) const override {
    const auto* model = dynamic_cast<const FittedModel*>(previous);
    const bool follows = model != nullptr && begins_with(values, model->fit().history);
    std::optional<Fit> fit = follows ? extend(model->fit(), sites, values) : std::nullopt;
    if (!fit) fit = refit(sites, values, follows ? model->fit().history : FitHistory{});
    fit->history.rows = values.size();
    fit->history.checksum = checksum(values);
    return std::make_shared<FittedModel>(std::move(*fit));
  }

 private:
  /// The shoreline takes some milliseconds to study, so that waits for the first fit.
  const FeatureChoice& choice() const {
    std::call_once(chosen_, [&] {
      choice_ = {.position = options_.flag("position"), .time = options_.flag("time")};
      if (!thesis_ && choice_.position && options_.flag("shoreline")) {
        choice_.shoreline = std::make_shared<Shoreline>(water_);
      }
    });
    return choice_;
  }

  std::vector<std::size_t> usable(const Sites& sites, std::span<const double> values,
                                  std::size_t first) const {
    std::vector<std::size_t> rows = Features::complete(choice(), sites, first);
    std::erase_if(rows, [&](std::size_t row) { return !std::isfinite(values[row]); });
    return rows;
  }

  /// Adds to a tiled model the readings that follow those it has, if it has room.
  std::optional<Fit> extend(const Fit& before, const Sites& sites,
                            std::span<const double> values) const {
    if (!before.tiles) return std::nullopt;
    const std::vector<std::size_t> rows = usable(sites, values, before.history.rows);
    if (!before.tiles->has_room_for(std::ssize(rows))) return std::nullopt;
    Fit fit = before;
    fit.features.note_times(sites, rows);
    fit.summary.readings += rows.size();
    fit.process = nullptr;
    fit.tiles = before.tiles->with(
        {fit.features.of(sites, rows),
         fit.warp((gather(values, rows).array() - fit.summary.offset) / fit.summary.scale)});
    return fit;
  }

  Fit refit(const Sites& sites, std::span<const double> values, FitHistory history) const {
    const std::vector<std::size_t> rows = usable(sites, values, 0);
    Fit fit{.features = Features(choice(), sites, rows), .history = std::move(history)};
    gp::Readings readings{fit.features.of(sites, rows), gather(values, rows)};
    const Standardisation standard = standardisation(readings.values);
    readings.values = (readings.values.array() - standard.offset) / standard.scale;
    fit.summary = {.readings = rows.size(), .offset = standard.offset, .scale = standard.scale};

    const gp::KernelSpace space = kernels(fit.features);
    if (!standard.varies || fit.history.tuning.x.size() != space.dials.size()) {
      fit.history = {.tuning = {.x = std::vector<double>(space.dials.size())}};
    }
    const bool by_place = fit.features.rows().covariates.empty();
    if (standard.varies && rows.size() > 2) retune(space, readings, by_place, fit.history);
    gp::Kernel kernel = space.at(fit.history.tuning.x);
    fit.warp = space.warp_at(fit.history.tuning.x, readings.values);
    readings.values = fit.warp(readings.values);
    if (!thesis_ && standard.varies && readings.size() > whole_limit(by_place)) {
      allow_for_speckle(readings, fit.history, kernel);
    }
    if (readings.size() <= options_.integer("exact_limit")) {
      fit.process = std::make_shared<gp::Process>(kernel, readings);
    } else {
      fit.tiles.emplace(kernel, readings);
    }
    if (space.warped && standard.varies) remove_bias(readings, fit);
    describe(kernel, fit);
    return fit;
  }

  Index whole_limit(bool by_place) const {
    if (thesis_) return std::max(options_.integer("exact_limit"), 100);
    return by_place ? kWholeLimitByPlace : kWholeLimitWithCovariates;
  }

  /// Tuning on small groups misses rare close readings that disagree. A map that passed through
  /// both would swing wildly in the gap beside them, so half of such misses count as noise.
  static void allow_for_speckle(const gp::Readings& readings, FitHistory& history,
                                gp::Kernel& kernel) {
    if (!history.least_noise_variance) {
      history.least_noise_variance = gp::neighbour_error(kernel, readings) / 2;
    }
    kernel.noise_variance = std::max(kernel.noise_variance, *history.least_noise_variance);
  }

  static void remove_bias(const gp::Readings& readings, Fit& fit) {
    constexpr Index kEnough = 1024;
    const auto some = Eigen::seq(0, Eigen::last, 1 + readings.size() / kEnough);
    const gp::Matrix inputs = readings.inputs(Eigen::all, some);
    gp::Row fitted(inputs.cols());
    fit.joint_process()->predict(inputs, fitted.data(), nullptr);
    fit.warp.remove_bias((readings.values(some) - fitted).cwiseAbs2().mean());
  }

  static gp::Row gather(std::span<const double> values, const std::vector<std::size_t>& rows) {
    return gp::Row::Map(values.data(), std::ssize(values))(rows);
  }

  /// The size of the water, by which length scales are first guessed.
  double size_m() const {
    const Point extent = water_->bounds().max - water_->bounds().min;
    const double longest_m = std::max(extent.x, extent.y);
    return thesis_ ? longest_m : std::max(std::sqrt(water_->area_m2()), longest_m / 4);
  }

  gp::KernelSpace kernels(const Features& features) const {
    const double duration_s = std::max(features.duration_s(), kShortestDurationS);
    if (!thesis_) return default_kernels(features.rows(), {size_m(), duration_s});
    const auto named = std::ranges::find_if(
        kThesisKernels, [&](const auto& entry) { return options_.text("kernel") == entry.first; });
    const bool fixed = options_.has("length_scale_m");
    const double length_m = fixed ? options_.number("length_scale_m") : size_m() / 10;
    gp::KernelSpace space =
        thesis_kernels(named->second, features.rows(), {length_m, duration_s}, fixed);
    space.centre.noise_variance = options_.number("noise_variance");
    return space;
  }

  /// One more reading among many changes little, so tuning waits until they have grown by a share.
  void retune(const gp::KernelSpace& space, const gp::Readings& readings, bool by_place,
              FitHistory& history) const {
    const std::size_t count = readings.size();
    const auto changed_by = [&](std::size_t since, double share) {
      return std::abs(static_cast<double>(count) - static_cast<double>(since)) >= share * since;
    };
    const double share = count <= 100 ? (thesis_ ? 0 : 0.04) : (count <= 500 ? 0.08 : 0.25);
    if (space.dials.empty() || !changed_by(history.tuned_at, share)) return;
    const bool widely = changed_by(history.searched_at, count <= 100 ? 0.2 : 1);
    history.tuning = gp::tune(space, readings, whole_limit(by_place),
                              history.tuned_at > 0 ? &history.tuning : nullptr, widely);
    history.least_noise_variance.reset();
    history.tuned_at = count;
    if (widely) history.searched_at = count;
  }

  void describe(const gp::Kernel& kernel, Fit& fit) const {
    ModelSummary& summary = fit.summary;
    const bool spatial = choice().position;
    summary.length_scale_m = spatial ? 1 / std::sqrt(kernel.terms[0].weights[0]) : size_m();
    summary.shortest_length_m = spatial ? shortest_length_m(kernel) : size_m();
    summary.noise_sd = summary.scale * std::sqrt(kernel.noise_variance);
    summary.negligible = 1e-3 * summary.scale;
    if (thesis_ && fit.process) return;

    const auto process = fit.joint_process();
    const auto readings = static_cast<double>(summary.readings);
    const double error = std::min(1.0, process->leave_one_out_error()) *
                         (fit.process ? 1 : std::sqrt(process->inputs().cols() / readings));
    summary.negligible = std::max(summary.negligible, 0.1 * summary.scale * std::sqrt(error));
    if (!thesis_) fit.caution = caution_for(readings, error);
  }

  bool thesis_;
  Options options_;
  std::shared_ptr<const WaterMap> water_;
  mutable std::once_flag chosen_;
  mutable FeatureChoice choice_;
};

}  // namespace

std::vector<OptionSpec> model_options(const std::string& name) {
  using Type = OptionSpec::Type;
  std::vector<OptionSpec> specs{
      {"time", Type::kFlag, "false", "The field changes: use a space-time kernel"},
      {"position", Type::kFlag, "true", "Use position; false leaves covariates and time alone"},
      {"exact_limit", Type::kInteger, "640", "The most readings solved exactly", 1, 10000}};
  if (name != "thesis") {
    specs.push_back(
        {"shoreline", Type::kFlag, "true",
         "Use distance from shore and ways round land; false if the outline is no shore"});
    return specs;
  }
  specs.push_back({"length_scale_m", Type::kNumber, "", "Fix the length scale", 1e-3, 1e8});
  specs.push_back({"noise_variance", Type::kNumber, "0.01",
                   "The noise, as a share of the readings' variance", 1e-6, 100});
  specs.push_back({"kernel", Type::kText, kThesisKernels[0].first, "The covariance function"});
  for (const auto& [kernel, family] : kThesisKernels) specs.back().choices.emplace_back(kernel);
  return specs;
}

Result<std::shared_ptr<const ModelFitter>> make_model_fitter(
    const Choice& choice, const std::shared_ptr<const WaterMap>& water) {
  const std::vector<std::string> names{"default", "thesis"};
  if (std::ranges::count(names, choice.name) == 0) return unknown_name("model", choice.name, names);
  Options options =
      FLOTILLA_TRY(Options::check("model", model_options(choice.name), choice.options));
  return std::make_shared<Fitter>(choice.name == "thesis", std::move(options), water);
}

}  // namespace flotilla
