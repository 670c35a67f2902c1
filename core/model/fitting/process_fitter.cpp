#include "core/model/fitting/process_fitter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/model/adjustments/adjusted_model.hpp"
#include "core/model/adjustments/bounds.hpp"
#include "core/model/adjustments/direction.hpp"
#include "core/model/adjustments/shore_value.hpp"

namespace flotilla {
namespace {

// One more reading among many changes little, so tuning waits until they have grown by a share.
constexpr std::size_t kSmallSurvey = 100;
constexpr std::size_t kMediumSurvey = 500;
constexpr double kMediumSurveyGrowth = 0.08;
constexpr double kLargeSurveyGrowth = 0.25;
// The same, for a search from several starts.
constexpr double kSmallSurveyRestartGrowth = 0.2;
constexpr double kRestartGrowth = 1;

/// A term with less of the field's variance than this leaves no detail that a map must resolve.
constexpr double kMinTermVariance = 0.01;
// What a map may differ from its model by: shares of the field's deviation and the model's error.
constexpr double kToleranceOfScale = 1e-3;
constexpr double kToleranceOfError = 0.1;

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

gp::Row gather(std::span<const double> values, const std::vector<std::size_t>& rows) {
  return gp::Row::Map(values.data(), std::ssize(values))(rows);
}

/// The geometric mean over all directions.
double length_scale_m(const gp::Term& term, const FeatureRows& rows) {
  const std::vector<double>& weights = term.weights;
  if (rows.diagonals.empty()) return 1 / std::sqrt(weights[0]);
  const double rising = weights[rows.diagonals[0]] / 2;
  const double falling = weights[rows.diagonals[1]] / 2;
  const double determinant = (weights[0] + rising + falling) * (weights[1] + rising + falling) -
                             std::pow(rising - falling, 2);
  return std::pow(determinant, -0.25);
}

double shortest_length_m(const gp::Kernel& kernel, const FeatureRows& rows) {
  double shortest_m = length_scale_m(kernel.terms[0], rows);
  for (const gp::Term& term : kernel.terms) {
    if (term.variance > kMinTermVariance)
      shortest_m = std::min(shortest_m, length_scale_m(term, rows));
  }
  return shortest_m;
}

/// A mission has several fitters, and a sweep many missions, on one map: the latest is kept.
std::shared_ptr<const Shoreline> shoreline_of(const std::shared_ptr<const WaterMap>& water) {
  static std::mutex mutex;
  static std::weak_ptr<const WaterMap> latest_water;
  static std::shared_ptr<const Shoreline> latest;
  if (const std::scoped_lock lock(mutex); latest_water.lock() == water) return latest;
  auto shoreline = std::make_shared<const Shoreline>(water);
  const std::scoped_lock lock(mutex);
  latest_water = water;
  return latest = std::move(shoreline);
}

}  // namespace

std::vector<OptionSpec> ProcessFitter::common_option_specs() {
  using Type = OptionSpec::Type;
  return {{"time", Type::kFlag, "false", "The field changes: use a space-time kernel"},
          {"position", Type::kFlag, "true", "Use position; false leaves covariates and time alone"},
          {"exact_limit", Type::kInteger, "640", "The most readings solved exactly", 1, 10000}};
}

const std::shared_ptr<const Shoreline>& ProcessFitter::shoreline() const {
  std::call_once(analysed_, [&] { shoreline_ = shoreline_of(water_); });
  return shoreline_;
}

std::shared_ptr<const Model> ProcessFitter::fit(const Observations& observations,
                                                const Model* previous) const {
  const auto* last = dynamic_cast<const FittedModel*>(unadjusted(previous));
  const PooledValues pool(
      observations, relations(observations, last != nullptr ? last->fit().relations : Relations{}));
  const FitFunction fit_free = [&](const Observations& free) {
    return fit_process(free.inputs, free.values, pool, last);
  };
  if (observations.traits.period > 0) return fit_direction(observations, fit_free);
  const FitFunction fit_field = [&](const Observations& field) {
    return field.traits.shore_value ? fit_with_shore_value(field, shoreline(), fit_free)
                                    : fit_free(field);
  };
  const Observations pooled{observations.inputs,
                            pool.values.empty() ? observations.values : pool.values,
                            observations.traits};
  return pool.weighed(
      within_stated_bounds(fit_scalar(pooled, pool.lender_of, fit_field, previous), pooled), [&] {
        return fit({observations.inputs, observations.values, observations.traits}, nullptr);
      });
}

std::shared_ptr<const Model> ProcessFitter::fit_process(const ModelInputs& inputs,
                                                        std::span<const double> values,
                                                        const PooledValues& pool,
                                                        const FittedModel* previous) const {
  const bool follows =
      previous != nullptr && begins_with(values, previous->fit().history) &&
      previous->fit().features.rows().lenders.size() == pool.relations.lenders.size();
  std::optional<Fit> fit = follows ? extend(previous->fit(), inputs, values, pool) : std::nullopt;
  if (!fit) fit = refit(inputs, values, pool, follows ? previous->fit().history : FitHistory{});
  fit->relations = pool.relations;
  fit->history.rows = values.size();
  fit->history.checksum = checksum(values);
  return std::make_shared<FittedModel>(std::move(*fit));
}

std::vector<std::size_t> ProcessFitter::usable_rows(const ModelInputs& inputs,
                                                    std::span<const double> values,
                                                    std::size_t first) const {
  std::vector<std::size_t> rows = Features::complete(feature_choice(), inputs, first);
  std::erase_if(rows, [&](std::size_t row) { return !std::isfinite(values[row]); });
  return rows;
}

std::optional<Fit> ProcessFitter::extend(const Fit& before, const ModelInputs& inputs,
                                         std::span<const double> values,
                                         const PooledValues& pool) const {
  if (!before.tiles) return std::nullopt;
  const std::vector<std::size_t> rows = usable_rows(inputs, values, before.history.rows);
  if (!before.tiles->has_room_for(std::ssize(rows))) return std::nullopt;
  Fit fit = before;
  fit.features.note_times(inputs, rows);
  fit.summary.readings += rows.size();
  fit.process = nullptr;
  fit.tiles = before.tiles->with(
      {fit.features.of(inputs, rows, pool.lender_of),
       fit.warp((gather(values, rows).array() - fit.summary.offset) / fit.summary.scale)});
  return fit;
}

Fit ProcessFitter::refit(const ModelInputs& inputs, std::span<const double> values,
                         const PooledValues& pool, FitHistory history) const {
  const std::vector<std::size_t> rows = usable_rows(inputs, values, 0);
  FeatureChoice choice = feature_choice();
  choice.lenders = pool.relations.lenders.size();
  Fit fit{.features = Features(std::move(choice), inputs, rows), .history = std::move(history)};
  gp::Readings readings{fit.features.of(inputs, rows, pool.lender_of), gather(values, rows)};
  const Standardisation standard = standardisation(readings.values);
  readings.values = (readings.values.array() - standard.offset) / standard.scale;
  fit.summary = {.readings = rows.size(), .offset = standard.offset, .scale = standard.scale};
  train({std::move(readings), standard.varies}, fit);
  return fit;
}

void ProcessFitter::retune(std::span<const gp::KernelSpace> spaces, const TrainingSet& training,
                           const TuningSchedule& schedule, FitHistory& history) {
  if (!training.varies || history.space >= spaces.size() ||
      history.tuning.x.size() != spaces[history.space].hyperparameters.size()) {
    history = {.tuning = {.x = std::vector<double>(spaces[0].hyperparameters.size())}};
  }
  const std::size_t count = training.readings.size();
  if (!training.varies || count <= 2 || spaces[0].hyperparameters.empty()) return;
  const auto changed_by = [&](std::size_t since, double share) {
    return std::abs(static_cast<double>(count) - static_cast<double>(since)) >= share * since;
  };
  const bool is_small = count <= kSmallSurvey;
  const double growth = count <= kMediumSurvey ? kMediumSurveyGrowth : kLargeSurveyGrowth;
  if (!changed_by(history.tuned_at, is_small ? schedule.small_survey_growth : growth)) return;
  const bool restart =
      changed_by(history.searched_at, is_small ? kSmallSurveyRestartGrowth : kRestartGrowth);
  const FitHistory before = history;
  double least_cost = HUGE_VAL;
  for (std::size_t space = 0; space < spaces.size(); ++space) {
    const bool continues = before.tuned_at > 0 && space == before.space;
    if (!continues && !restart) continue;
    Minimum tuning = gp::tune(spaces[space], training.readings,
                              {schedule.max_exact_readings, spaces[0].centre.terms[0].weights},
                              continues ? &before.tuning : nullptr, restart);
    const double cost = tuning.value + spaces[space].penalty_nats;
    if (!(cost < least_cost)) continue;
    least_cost = cost;
    history.tuning = std::move(tuning);
    history.space = space;
  }
  history.held_out.reset();
  history.least_noise_variance.reset();
  history.tuned_at = count;
  if (restart) history.searched_at = count;
}

void ProcessFitter::solve(const gp::Kernel& kernel, const gp::Readings& readings, double size_m,
                          Fit& fit) const {
  if (readings.size() <= options_.integer("exact_limit")) {
    fit.process = std::make_shared<gp::Process>(kernel, readings);
  } else {
    fit.tiles.emplace(kernel, readings);
  }
  ModelSummary& summary = fit.summary;
  const bool spatial = feature_choice().position;
  summary.length_scale_m = spatial ? length_scale_m(kernel.terms[0], fit.features.rows()) : size_m;
  summary.shortest_length_m = spatial ? shortest_length_m(kernel, fit.features.rows()) : size_m;
  summary.noise_sd = summary.scale * std::sqrt(kernel.noise_variance);
  summary.negligible = kToleranceOfScale * summary.scale;
}

double ProcessFitter::unexplained_share(const Fit& fit) {
  const auto process = fit.joint_process();
  const auto readings = static_cast<double>(fit.summary.readings);
  // The overview of a tiled model has far fewer points than there are readings, so it errs more.
  return std::min(1.0, process->leave_one_out_error()) *
         (fit.process ? 1 : std::sqrt(process->inputs().cols() / readings));
}

void ProcessFitter::widen_tolerance(double unexplained_share, ModelSummary& summary) {
  summary.negligible = std::max(summary.negligible,
                                kToleranceOfError * summary.scale * std::sqrt(unexplained_share));
}

}  // namespace flotilla
