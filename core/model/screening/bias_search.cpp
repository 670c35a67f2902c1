#include "core/model/screening/bias_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace flotilla::screening {
namespace {

using gp::Index;
using gp::Matrix;
using gp::Row;

constexpr int kMaxSteps = 16;
/// One of several faults may not pay until the others are allowed for too.
constexpr int kMaxStepsWithoutGain = 4;
constexpr Index kMinOffsetReadings = 3;
constexpr Index kMinDriftReadings = 4;
/// Two boats may well reach a front at the same time.
constexpr std::size_t kMinFleetTracks = 3;
/// A pattern that those before it have all but used up has less than this left of its weight.
constexpr double kMinWeight = 1e-6;

/// What a bias costs in log probability. Real fields are not Gaussian, and a front or a cliff gains
/// from a bias in proportion to the readings. These keep the fields of docs/models.md clear of
/// them.
struct Penalty {
  double nats = 0;
  double nats_per_reading = 0;
};

enum Shape : std::uint8_t {
  kWholeOffset,
  kWholeDrift,
  kLateOffset,
  kLateDrift,
  kPassingOffset,
  kPassingDrift,
  kFleetOffset,
  kFleetDrift,
  kShapes
};
constexpr std::array<Penalty, kShapes> kPenalties{
    {{6, 0.03}, {7, 0.1}, {8, 0.1}, {8, 0.1}, {9, 0.12}, {9, 0.12}, {18, 0.25}, {18, 0.25}}};

struct Candidate {
  Bias bias;
  bool has_offset = true;
  double explained = 0;
  double determinant = 0;
  double penalty_nats = 0;
};
using Candidates = std::array<Candidate, kShapes>;

/// The fleet's readings in order of time make one more track, which follows the real ones.
class Search {
 public:
  Search(const PooledReadings& pooled, BiasScope scope)
      : starts_(pooled.starts),
        tracks_(starts_.size() - 1),
        readings_(pooled.readings.size()),
        changes_(scope != BiasScope::kWholeTracks) {
    const auto times_s = pooled.readings.inputs.row(2);
    std::iota(readings_.begin(), readings_.end(), 0);
    if (scope == BiasScope::kFleet && tracks_ >= kMinFleetTracks) {
      std::vector<Index> by_time = readings_;
      std::ranges::stable_sort(by_time, {}, [&](Index i) { return times_s[i]; });
      readings_.insert(readings_.end(), by_time.begin(), by_time.end());
      starts_.push_back(std::ssize(readings_));
    }
    times_s_ = times_s(readings_);
  }

  /// The best bias of each shape.
  [[nodiscard]] Candidates candidates(const ReferenceField& field) const {
    Candidates best;
    for (std::size_t track = 0; track + 1 < starts_.size(); ++track) scan(field, track, best);
    for (std::size_t shape = 0; shape < best.size(); ++shape) {
      best[shape].penalty_nats =
          kPenalties[shape].nats + kPenalties[shape].nats_per_reading * starts_[tracks_];
    }
    return best;
  }

  /// 1 over the stretch, or rising over it from 0 to 1.
  [[nodiscard]] Row pattern(Stretch stretch, bool rising) const {
    Row row = Row::Zero(starts_[tracks_]);
    for (Index i = stretch.first; i < stretch.first + stretch.count; ++i)
      row[readings_[i]] =
          rising ? (times_s_[i] - times_s_[stretch.first]) / duration_s(stretch) : 1;
    return row;
  }

  /// Adds the bias, or if it is the fleet's, each track's part of it.
  void add_by_track(const Bias& bias, std::vector<Bias>& biases) const {
    if (bias.track < tracks_) {
      biases.push_back(bias);
      return;
    }
    const Row affected = pattern(bias, false);
    for (std::size_t track = 0; track < tracks_; ++track) {
      Bias part = bias;
      part.track = track;
      part.is_shared = true;
      part.count =
          std::lround(affected.segment(starts_[track], starts_[track + 1] - starts_[track]).sum());
      if (part.count == 0) continue;
      for (part.first = starts_[track]; affected[part.first] == 0;) ++part.first;
      part.offset += bias.rate_per_s * (times_s_[part.first] - times_s_[bias.first]);
      biases.push_back(part);
    }
  }

  [[nodiscard]] double duration_s(Stretch stretch) const {
    return times_s_[stretch.first + stretch.count - 1] - times_s_[stretch.first];
  }

 private:
  /// The products of the patterns 1 and t over a stretch, through the precision and with the
  /// coefficients.
  struct Moments {
    double ones = 0;
    double cross = 0;
    double times = 0;
    double score_of_ones = 0;
    double score_of_times = 0;
  };

  /// Tries every stretch of a track, at a constant cost for each.
  void scan(const ReferenceField& field, std::size_t track, Candidates& best) const {
    const Index start = starts_[track];
    const Index size = starts_[track + 1] - start;
    const auto own_readings = std::span(readings_).subspan(start, size);
    const Matrix precision = field.precision()(own_readings, own_readings);
    const Row coefficients = field.coefficients()(own_readings);
    const auto time_s = [&](Index i) { return times_s_[start + i] - times_s_[start]; };
    // For each column, the sum of the precision from row `first` down to the diagonal, and of that
    // times the row's time.
    Row sums = Row::Zero(size);
    Row timed_sums = Row::Zero(size);
    for (Index first = size - 1; first >= 0; --first) {
      sums.tail(size - first - 1) += precision.row(first).tail(size - first - 1);
      timed_sums.tail(size - first - 1) +=
          time_s(first) * precision.row(first).tail(size - first - 1);
      Moments moments;
      for (Index last = first; last < size; ++last) {
        const double since_s = time_s(last) - time_s(first);
        const double timed = timed_sums[last] - time_s(first) * sums[last];
        const double own = precision(last, last);
        moments.ones += 2 * sums[last] + own;
        moments.cross += timed + since_s * (sums[last] + own);
        moments.times += since_s * (2 * timed + since_s * own);
        moments.score_of_ones += coefficients[last];
        moments.score_of_times += since_s * coefficients[last];
        consider({{start + first, last + 1 - first}, track}, moments, since_s, best);
      }
    }
  }

  void consider(Bias bias, const Moments& moments, double duration_s, Candidates& best) const {
    const bool from_start = bias.first == starts_[bias.track];
    const bool to_end = bias.first + bias.count == starts_[bias.track + 1];
    const bool whole = from_start && to_end;
    if (bias.count < kMinOffsetReadings || !(whole || changes_) || moments.ones < kMinWeight)
      return;
    // Boats leave the shore together and come back together, which is no fault of their sensors.
    const Index min_fleet_readings = kMinDriftReadings * static_cast<Index>(tracks_);
    if (bias.track == tracks_ &&
        std::min(bias.count, from_start ? bias.count : bias.first - starts_[tracks_]) <
            min_fleet_readings) {
      return;
    }
    const auto offer = [&](Shape shape, bool has_offset, double explained, double determinant) {
      if (bias.track == tracks_) shape = bias.drifts ? kFleetDrift : kFleetOffset;
      if (explained > best[shape].explained)
        best[shape] = {bias, has_offset, explained, determinant};
    };
    const double by_offset = moments.score_of_ones * moments.score_of_ones / moments.ones;
    // A sensor with no other beside it is taken to be right at first, and so is a fleet.
    if (!from_start || (tracks_ > 1 && bias.track < tracks_))
      offer(whole    ? kWholeOffset
            : to_end ? kLateOffset
                     : kPassingOffset,
            true, by_offset, moments.ones);
    if (!changes_ || bias.count < kMinDriftReadings) return;

    // A drift from the start begins at 0. A later one may begin between two readings.
    bias.drifts = true;
    const double share = from_start ? 0 : moments.cross / moments.ones;
    const double weight = moments.times - share * moments.cross;
    const double score = moments.score_of_times - share * moments.score_of_ones;
    const double unit_weight = weight / (duration_s * duration_s);
    if (!(duration_s > 0 && unit_weight > kMinWeight)) return;
    offer(whole    ? kWholeDrift
          : to_end ? kLateDrift
                   : kPassingDrift,
          !from_start, score * score / weight + (from_start ? 0 : by_offset),
          unit_weight * (from_start ? 1 : moments.ones));
  }

  std::vector<Index> starts_;
  std::size_t tracks_;           ///< The real ones.
  std::vector<Index> readings_;  ///< For each place in a track, its index in the pooled readings.
  Row times_s_;
  bool changes_;
};

/// A fault that has been allowed for, as one of its patterns.
struct Term {
  Row pattern;
  std::ptrdiff_t bias = -1;  ///< None for a withdrawn reading.
  bool rising = false;
};

/// Estimates all the sizes together.
void fill_in_sizes(const ReferenceField& whole, const Search& search, std::span<const Term> terms,
                   double amplitude, BiasFit& fit) {
  Matrix patterns(std::ssize(terms), whole.coefficients().size());
  for (Index i = 0; i < patterns.rows(); ++i) patterns.row(i) = terms[i].pattern;
  const auto [sizes, covariance] = whole.sizes_of(patterns);
  fit.excesses = gp::product(gp::in(sizes), gp::in(patterns));
  for (Index i = 0; i < patterns.rows(); ++i) {
    if (terms[i].bias < 0) continue;
    Bias& bias = fit.biases[terms[i].bias];
    (terms[i].rising ? bias.rate_per_s : bias.offset) =
        sizes[i] / (terms[i].rising ? search.duration_s(bias) : 1);
    for (Index j = 0; j < patterns.rows(); ++j) {
      if (terms[j].bias != terms[i].bias) continue;
      bias.variance += amplitude * covariance(i, j) * patterns.row(i).dot(patterns.row(j)) /
                       static_cast<double>(bias.count);
    }
  }
}

}  // namespace

BiasFit search_biases(const ReferenceField& field, const PooledReadings& pooled, BiasScope scope) {
  const Search search(pooled, scope);
  const Index readings = pooled.readings.size();
  ReferenceField rest = field;
  std::vector<Term> terms;
  std::vector<Bias> biases;
  BiasFit best{field.log_evidence()};
  std::size_t best_terms = 0;
  double amplitude = field.amplitude();
  for (int step = 0, idle = 0;
       step < kMaxSteps && idle < kMaxStepsWithoutGain && 3 * std::ssize(terms) < readings;
       ++step) {
    const ReferenceField::Run run = rest.worst_run(pooled.starts);
    const auto net_gain = [&](const Candidate& one) {
      const Index count = one.bias.drifts && one.has_offset ? 2 : 1;
      return one.explained > 0 ? rest.gain(one.explained, one.determinant, count) - one.penalty_nats
                               : -HUGE_VAL;
    };
    const Candidate chosen = std::ranges::max(search.candidates(rest), {}, net_gain);
    if (net_gain(chosen) > run.gain) {
      const auto add = [&](bool rising, double penalty_nats) {
        terms.push_back({search.pattern(chosen.bias, rising), std::ssize(biases), rising});
        rest.allow_for(terms.back().pattern, penalty_nats);
      };
      if (chosen.has_offset) add(false, chosen.bias.drifts ? 0 : chosen.penalty_nats);
      if (chosen.bias.drifts) add(true, chosen.penalty_nats);
      biases.push_back(chosen.bias);
    } else {
      rest.withdraw(run);
      for (Index i = 0; i < run.count; ++i) terms.push_back({Row::Unit(readings, run.first + i)});
    }
    ++idle;
    if (!(rest.log_evidence() > best.log_evidence)) continue;
    idle = 0;
    best = {rest.log_evidence(), biases};
    best_terms = terms.size();
    amplitude = rest.amplitude();
  }
  if (best.biases.empty()) return best;
  fill_in_sizes(field, search, std::span(terms).first(best_terms), amplitude, best);
  for (const Bias& bias : std::exchange(best.biases, {})) search.add_by_track(bias, best.biases);
  return best;
}

}  // namespace flotilla::screening
