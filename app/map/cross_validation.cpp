#include "app/map/cross_validation.hpp"

#include <algorithm>
#include <numeric>

#include "core/rng.hpp"

namespace flotilla::mapping {
namespace {

using Rows = std::vector<const SampleRows::Row*>;

constexpr std::size_t kLeastSamples = 5;
constexpr std::size_t kBlocksPerFold = 4;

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

/// Predicts every row from the other folds, and appends each fold's R² to `fold_r2s`.
Prediction hold_out(const ModelFitter& fitter, const Rows& rows, std::span<const double> values,
                    std::span<const std::size_t> fold_of, std::vector<double>& fold_r2s) {
  Prediction all{std::vector<double>(rows.size()), std::vector<double>(rows.size())};
  for (std::size_t fold = 0, last = std::ranges::max(fold_of); fold <= last; ++fold) {
    Inputs training;
    Inputs held;
    std::vector<double> training_values;
    std::vector<double> held_values;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      (fold_of[i] == fold ? held : training).add(*rows[i]);
      (fold_of[i] == fold ? held_values : training_values).push_back(values[i]);
    }
    const Prediction some =
        fitter.fit(training.sites(), training_values, nullptr)->predict(held.sites());
    fold_r2s.push_back(score(held_values, some).r2);
    for (std::size_t i = 0, next = 0; i < rows.size(); ++i) {
      if (fold_of[i] != fold) continue;
      all.mean[i] = some.mean[next];
      all.sd[i] = some.sd[next++];
    }
  }
  return all;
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
  std::vector<double> fold_r2s;
  for (int repeat = 0; repeat < result.repeats; ++repeat) {
    const auto fold_of = (result.blocks ? block_folds : random_folds)(count, result.folds, rng);
    const Prediction prediction = hold_out(fitter, rows, values, fold_of, fold_r2s);
    const Score one = score(values, prediction);
    result.score.r2 += one.r2 / result.repeats;
    result.score.rmse += one.rmse / result.repeats;
    result.score.coverage += one.coverage / result.repeats;
    for (std::size_t i = 0; repeat == 0 && i < count; ++i) {
      result.held_out[rows[i] - survey.samples.rows.data()] = prediction.mean[i];
    }
  }
  const auto fits = static_cast<double>(fold_r2s.size());
  result.fold_r2_mean = std::accumulate(fold_r2s.begin(), fold_r2s.end(), 0.0) / fits;
  double squares = 0;
  for (const double r2 : fold_r2s)
    squares += (r2 - result.fold_r2_mean) * (r2 - result.fold_r2_mean);
  result.fold_r2_sd = std::sqrt(squares / (fits - 1));
  return result;
}

}  // namespace flotilla::mapping
