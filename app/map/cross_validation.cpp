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

/// Whether each row is much nearer to the next than to others. Sites that were merely numbered
/// along a field are somewhat so, and have no times.
bool is_track(const Rows& rows, bool has_times) {
  std::vector<double> steps_m;
  std::vector<double> spans_m;
  Rng rng(0);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const Point position = rows[i]->sample.position;
    steps_m.push_back(distance_m(position, rows[i - 1]->sample.position));
    spans_m.push_back(distance_m(position, rows[rng.below(rows.size())]->sample.position));
  }
  return median(steps_m) <= median(spans_m) * (has_times ? 0.3 : 0.07);
}

/// With more rows, the score depends less on the draw, and each fit costs far more.
int default_repeats(std::size_t count) {
  return std::clamp(static_cast<int>(300'000 / (count * count)), 1, 10);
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

/// Some of the rows, with their values.
struct Part {
  Inputs inputs;
  std::vector<double> values;

  void add(const SampleRows::Row& row, double value) {
    inputs.add(row);
    values.push_back(value);
  }
};

struct PartScore {
  double r2 = 0;
  double mae = 0;
};

PartScore score_part(const Part& part, const Prediction& prediction) {
  double errors = 0;
  for (std::size_t i = 0; i < part.values.size(); ++i)
    errors += std::abs(prediction.mean[i] - part.values[i]);
  return {score(part.values, prediction).r2, errors / static_cast<double>(part.values.size())};
}

struct FoldOutcome {
  PartScore held;
  PartScore training;
};

FoldScores summarise(std::span<const FoldOutcome> outcomes, PartScore FoldOutcome::*part) {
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

/// Writes only that fold's predictions, so the folds of a draw may run at once.
FoldOutcome hold_out(const ModelFitter& fitter, const Rows& rows, std::span<const double> values,
                     std::size_t fold, Draw& draw) {
  const std::size_t stride = 1 + rows.size() / kMostTrainingRowsScored;
  Part training;
  Part scored;
  Part held;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool is_held = draw.fold_of[i] == fold;
    if (!is_held && training.values.size() % stride == 0) scored.add(*rows[i], values[i]);
    (is_held ? held : training).add(*rows[i], values[i]);
  }
  const auto model = fitter.fit(training.inputs.sites(), training.values, nullptr);
  const Prediction predicted = model->predict(held.inputs.sites());
  for (std::size_t i = 0, next = 0; i < rows.size(); ++i) {
    if (draw.fold_of[i] != fold) continue;
    draw.prediction.mean[i] = predicted.mean[next];
    draw.prediction.sd[i] = predicted.sd[next++];
  }
  return {score_part(held, predicted), score_part(scored, model->predict(scored.inputs.sites()))};
}

}  // namespace

std::optional<Validation> cross_validate(const ModelFitter& fitter, const Survey& survey,
                                         std::size_t parameter, const ValidationOptions& options) {
  Rows rows;
  std::vector<double> values;
  for (const SampleRows::Row& row : survey.samples.rows) {
    if (std::isnan(row.sample.values[parameter])) continue;
    rows.push_back(&row);
    values.push_back(row.sample.values[parameter]);
  }
  const std::size_t count = rows.size();
  if (options.folds == 0 || count < kLeastSamples) return std::nullopt;
  Validation result{.folds = std::min(options.folds, static_cast<int>(count)),
                    .repeats = options.repeats > 0 ? options.repeats : default_repeats(count),
                    .blocks = options.blocks.value_or(is_track(rows, survey.has_times)),
                    .held_out = std::vector<double>(survey.samples.rows.size(), NAN)};
  Rng rng(options.seed);
  const std::size_t folds = result.folds;
  std::vector<FoldOutcome> outcomes(folds * result.repeats);
  for (int first = 0; first < result.repeats; first += kRepeatsAtOnce) {
    std::vector<Draw> draws;
    while (std::ssize(draws) < std::min(kRepeatsAtOnce, result.repeats - first))
      draws.push_back({(result.blocks ? block_folds : random_folds)(count, folds, rng)});
    parallel_for(draws.size() * folds, 0, [&](std::size_t job) {
      outcomes[first * folds + job] =
          hold_out(fitter, rows, values, job % folds, draws[job / folds]);
    });
    for (const Draw& draw : draws) {
      const Score one = score(values, draw.prediction);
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
