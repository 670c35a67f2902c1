#include "app/map/cross_validation.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "core/quantile.hpp"
#include "core/rng.hpp"

namespace flotilla::mapping {
namespace {

using Rows = std::vector<const SampleRows::Row*>;

constexpr std::size_t kLeastSamples = 5;
constexpr std::size_t kBlocksPerFold = 4;
constexpr std::size_t kMostTrainingRowsScored = 500;
constexpr int kRepeatsAtOnce = 16;  // Enough to fill the cores, and few enough to bound memory.

/// Whether each place is much nearer to the next than to others. Sites that were merely numbered
/// along a field are somewhat so, and have no times.
bool is_track(std::span<const Point> places, bool has_times) {
  constexpr std::size_t kMaxSteps = 2000;
  std::vector<double> steps_m;
  std::vector<double> spans_m;
  Rng rng(0);
  for (std::size_t i = 1; i < places.size(); i += 1 + places.size() / kMaxSteps) {
    steps_m.push_back(distance_m(places[i], places[i - 1]));
    spans_m.push_back(distance_m(places[i], places[rng.below(places.size())]));
  }
  return median(steps_m) <= median(spans_m) * (has_times ? 0.3 : 0.07);
}

/// With more rows, the score depends less on the draw, and each fit costs far more.
int default_repeats(std::size_t count) {
  return std::clamp(static_cast<int>(300'000 / (count * count)), 1, 10);
}

/// Each thread holds a fit of its own, so a long log gets fewer than all cores.
unsigned threads_for(std::size_t count) {
  constexpr std::size_t kMaxRowsAtOnce = 2'000'000;
  const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  return std::clamp<std::size_t>(kMaxRowsAtOnce / count, 1, cores);
}

std::vector<std::size_t> shuffled(std::size_t count, Rng& rng) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = count; i > 1; --i) std::swap(order[i - 1], order[rng.below(i)]);
  return order;
}

/// Stretches of rows go to the folds in turn, so no two neighbouring ones are held out together
/// (Roberts et al., 2017, Ecography 40).
std::vector<std::size_t> block_folds(std::size_t count, std::size_t folds, Rng& rng) {
  const std::size_t blocks = std::min(count, folds * kBlocksPerFold);
  const std::size_t shift = rng.below(count);
  std::vector<std::size_t> fold_of(count);
  for (std::size_t i = 0; i < count; ++i) fold_of[i] = (i + shift) % count * blocks / count % folds;
  return fold_of;
}

std::vector<std::size_t> random_folds(std::size_t count, std::size_t folds, Rng& rng) {
  std::vector<std::size_t> fold_of = shuffled(count, rng);
  for (std::size_t& fold : fold_of) fold %= folds;
  return fold_of;
}

Spread spread_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1))};
}

struct PartScore {
  double r2 = 0;
  double mae = 0;
};

PartScore score_part(std::span<const double> values, const Prediction& prediction) {
  double errors = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    errors += std::abs(prediction.mean[i] - values[i]);
  return {score(values, prediction).r2, errors / static_cast<double>(values.size())};
}

/// Of a direction, the turn that is nearest to `near`. Any other value is left as it is.
double unwrapped(double value, double near, double period) {
  return period > 0 ? near + std::remainder(value - near, period) : value;
}

struct FoldOutcome {
  PartScore held;
  PartScore training;
};

FoldScores summarise(std::span<const FoldOutcome> outcomes, PartScore FoldOutcome::* part) {
  std::vector<double> r2s;
  std::vector<double> maes;
  for (const FoldOutcome& outcome : outcomes) {
    r2s.push_back((outcome.*part).r2);
    maes.push_back((outcome.*part).mae);
  }
  return {spread_of(r2s), spread_of(maes)};
}

/// One draw of the folds, and each row's prediction from the other folds.
struct Draw {
  std::vector<std::size_t> fold_of;
  Prediction prediction{std::vector<double>(fold_of.size()), std::vector<double>(fold_of.size())};
};

/// The rows that hold one value, and those that may only lend to it.
struct Subject {
  Subject(const Survey& survey, std::size_t parameter)
      : parameter(parameter), period(survey.traits[parameter].period) {
    for (const SampleRows::Row& row : survey.samples.rows) {
      const double value = row.sample.values[parameter];
      (std::isnan(value) ? other_rows : rows).push_back(&row);
      if (std::isnan(value)) continue;
      values.push_back(value);
      places.push_back(row.sample.position);
    }
    const double middle = period > 0 ? mean_direction(values, period) : 0;
    for (double& value : values) value = unwrapped(value, middle, period);
  }

  std::size_t parameter;
  double period;
  Rows rows;
  std::vector<double> values;
  Path places;
  Rows other_rows;
};

/// Writes only that fold's predictions, so the folds of a draw may run at once.
FoldOutcome hold_out(const SurveyFitter& fitter, const Subject& subject, std::size_t fold,
                     Draw& draw) {
  const std::size_t stride = 1 + subject.rows.size() / kMostTrainingRowsScored;
  SampleColumns training(fitter.traits.size());
  std::vector<std::size_t> scored;
  std::vector<std::size_t> held;
  for (std::size_t i = 0; i < subject.rows.size(); ++i) {
    if (draw.fold_of[i] == fold) {
      held.push_back(i);
      continue;
    }
    if (training.inputs.positions.size() % stride == 0) scored.push_back(i);
    add_row(*subject.rows[i], training);
  }
  for (const SampleRows::Row* row : subject.other_rows) add_row(*row, training);
  const auto model = fitter.fit(training, subject.parameter);

  const auto predict = [&](std::span<const std::size_t> part) {
    SampleColumns columns(0);
    std::vector<double> values;
    for (const std::size_t i : part) {
      add_row(*subject.rows[i], columns);
      values.push_back(subject.values[i]);
    }
    Prediction prediction = model->predict(columns.inputs.view());
    for (std::size_t i = 0; i < values.size(); ++i)
      prediction.mean[i] = unwrapped(prediction.mean[i], values[i], subject.period);
    return std::pair(score_part(values, prediction), std::move(prediction));
  };
  const auto [held_score, predicted] = predict(held);
  const double noise_sd = model->summary().noise_sd;
  for (std::size_t i = 0; i < held.size(); ++i) {
    draw.prediction.mean[held[i]] = predicted.mean[i];
    draw.prediction.sd[held[i]] = std::hypot(predicted.sd[i], noise_sd);
  }
  return {held_score, predict(scored).first};
}

}  // namespace

std::optional<Validation> cross_validate(const SurveyFitter& fitter, const Survey& survey,
                                         std::size_t parameter, const ValidationOptions& options) {
  const Subject subject(survey, parameter);
  const Rows& rows = subject.rows;
  const std::size_t count = rows.size();
  if (options.folds == 0 || count < kLeastSamples) return std::nullopt;
  Validation result{.folds = std::min(options.folds, static_cast<int>(count)),
                    .repeats = options.repeats > 0 ? options.repeats : default_repeats(count),
                    .blocks = options.blocks.value_or(is_track(subject.places, survey.has_times)),
                    .held_out = std::vector<double>(survey.samples.rows.size(), NAN)};
  Rng rng(options.seed);
  const std::size_t folds = result.folds;
  std::vector<FoldOutcome> outcomes(folds * result.repeats);
  for (int first = 0; first < result.repeats; first += kRepeatsAtOnce) {
    std::vector<Draw> draws;
    while (std::ssize(draws) < std::min(kRepeatsAtOnce, result.repeats - first))
      draws.push_back({(result.blocks ? block_folds : random_folds)(count, folds, rng)});
    parallel_for(draws.size() * folds, threads_for(count), [&](std::size_t job) {
      outcomes[first * folds + job] = hold_out(fitter, subject, job % folds, draws[job / folds]);
    });
    for (const Draw& draw : draws) {
      const Score one = score(subject.values, draw.prediction);
      result.score.r2 += one.r2 / result.repeats;
      result.score.rmse += one.rmse / result.repeats;
      result.score.coverage += one.coverage / result.repeats;
    }
    for (std::size_t i = 0; first == 0 && i < count; ++i)
      result.held_out[rows[i] - survey.samples.rows.data()] = draws[0].prediction.mean[i];
  }
  result.held = summarise(outcomes, &FoldOutcome::held);
  result.training = summarise(outcomes, &FoldOutcome::training);
  return result;
}

}  // namespace flotilla::mapping
