#include "app/map/cross_validation.hpp"

#include <algorithm>
#include <numeric>

#include "core/rng.hpp"

namespace flotilla::mapping {
namespace {

using Rows = std::vector<const SampleRows::Row*>;

constexpr std::size_t kLeastSamples = 5;
constexpr std::size_t kBlocksPerFold = 4;
constexpr std::size_t kMostTrainingRowsScored = 500;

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

class Tally {
 public:
  /// Scores one fold's model on that part, and returns what it predicted.
  Prediction add(const Model& model, const Part& part) {
    Prediction prediction = model.predict(part.inputs.sites());
    double errors = 0;
    for (std::size_t i = 0; i < part.values.size(); ++i)
      errors += std::abs(prediction.mean[i] - part.values[i]);
    r2s_.push_back(score(part.values, prediction).r2);
    maes_.push_back(errors / static_cast<double>(part.values.size()));
    return prediction;
  }
  [[nodiscard]] FoldScores scores() const { return {spread_of(r2s_), spread_of(maes_)}; }

 private:
  std::vector<double> r2s_;
  std::vector<double> maes_;
};

struct Tallies {
  Tally held;
  Tally training;
};

/// Predicts every row from the other folds.
Prediction hold_out(const ModelFitter& fitter, const Rows& rows, std::span<const double> values,
                    std::span<const std::size_t> fold_of, Tallies& tallies) {
  const std::size_t stride = 1 + rows.size() / kMostTrainingRowsScored;
  Prediction all{std::vector<double>(rows.size()), std::vector<double>(rows.size())};
  for (std::size_t fold = 0, last = std::ranges::max(fold_of); fold <= last; ++fold) {
    Part training;
    Part scored;
    Part held;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (fold_of[i] != fold && training.values.size() % stride == 0)
        scored.add(*rows[i], values[i]);
      (fold_of[i] == fold ? held : training).add(*rows[i], values[i]);
    }
    const auto model = fitter.fit(training.inputs.sites(), training.values, nullptr);
    tallies.training.add(*model, scored);
    const Prediction some = tallies.held.add(*model, held);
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
  Tallies tallies;
  for (int repeat = 0; repeat < result.repeats; ++repeat) {
    const auto fold_of = (result.blocks ? block_folds : random_folds)(count, result.folds, rng);
    const Prediction prediction = hold_out(fitter, rows, values, fold_of, tallies);
    const Score one = score(values, prediction);
    result.score.r2 += one.r2 / result.repeats;
    result.score.rmse += one.rmse / result.repeats;
    result.score.coverage += one.coverage / result.repeats;
    for (std::size_t i = 0; repeat == 0 && i < count; ++i) {
      result.held_out[rows[i] - survey.samples.rows.data()] = prediction.mean[i];
    }
  }
  result.held = tallies.held.scores();
  result.training = tallies.training.scores();
  return result;
}

}  // namespace flotilla::mapping
