// A sensor that spikes often hides its spikes among each other: they come in runs that pass for a
// hot spot or an offset, and may outnumber its sound readings. But they share one height. So a
// track is split into two levels, and the field as a whole tells which level is false.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/model/screening/patches.hpp"
#include "core/model/screening/reference_field.hpp"
#include "core/quantile.hpp"

namespace flotilla::screening {
namespace {

using gp::Index;
using gp::Matrix;
using gp::Row;

/// Two runs of spikes have four edges, or three if one run ends the track.
constexpr int kMinEdges = 3;
// In log probability: what a change of level costs, and a reading at the false one.
constexpr double kEdgeNats = 1.5;
constexpr double kSpikeNats = 0.85;
/// Over the same readings' being unrelated misfits, of which a rough field has many.
constexpr double kMinEvidenceNats = 8;
/// Of the Student's t distribution of a sound track's steps.
constexpr double kStepFreedom = 4;
/// Spikes are alike if their heights differ by less than this share.
constexpr double kTrainHeightTolerance = 0.25;
/// Of the height: a step of the track that is this large is a leap to or from a spike.
constexpr double kMinEdgeShare = 0.5;
/// In standard deviations of a reading's prediction from the rest.
constexpr double kMinHeightZ = 8;
/// Where predictions err by more of the field's deviation, it may well have patches of one height.
constexpr double kMaxSdShare = 0.15;
/// A reading within this many legs of a spike bears it out with this share of its height.
constexpr double kTrainReachLegs = 1.5;
constexpr double kMinTrainCorroboration = 0.15;

/// A track's readings, each at the lower or the upper of two levels.
struct Levels {
  Row is_upper;
  int edges = 0;
  double cost_nats = HUGE_VAL;
};

/// The likeliest for levels that far apart, by the Viterbi algorithm.
Levels split_track(const Track& track, double height, double usual_step) {
  const auto step_nats = [&](double step) {
    return (kStepFreedom + 1) / 2 * std::log1p(std::pow(step / usual_step, 2) / kStepFreedom);
  };
  std::array<double, 2> costs{};
  std::vector<std::array<bool, 2>> is_edge(track.size());
  for (std::size_t i = 1; i < track.size(); ++i) {
    const double step = track[i].value - track[i - 1].value;
    const double staying = step_nats(step);
    const std::array crossing{costs[1] + kEdgeNats + step_nats(step + height),
                              costs[0] + kEdgeNats + step_nats(step - height)};
    for (const int level : {0, 1}) {
      is_edge[i][level] = crossing[level] < costs[level] + staying;
      costs[level] = std::min(crossing[level], costs[level] + staying);
    }
  }
  int level = costs[1] < costs[0] ? 1 : 0;
  Levels levels{Row(track.size()), 0, costs[level]};
  for (Index i = levels.is_upper.size() - 1; i >= 0; --i) {
    levels.is_upper[i] = level;
    if (!is_edge[i][level]) continue;
    level = 1 - level;
    ++levels.edges;
  }
  return levels;
}

/// Tries each of the track's leaps as the height.
std::optional<Levels> likeliest_levels(const Track& track, const RobustScales& scales) {
  std::optional<Levels> best;
  for (std::size_t i = 1; i < track.size(); ++i) {
    const double height = std::abs(track[i].value - track[i - 1].value);
    if (height <= scales.leap()) continue;
    Levels levels = split_track(track, height, scales.step);
    if (levels.edges >= kMinEdges && (!best || levels.cost_nats < best->cost_nats))
      best = std::move(levels);
  }
  return best;
}

struct Suspect {
  std::size_t track = 0;
  Row is_upper;
};

/// In standardised values.
struct TrainFit {
  double log_evidence = -HUGE_VAL;
  Row heights;   ///< One a suspect.
  Row excesses;  ///< Of each reading over the field: as a spike, or as part of a short wild run.
  Row sds;       ///< Of each reading's prediction from the rest.
};

/// The pattern of whichever of the suspect's levels is more probably false.
Row false_level(const ReferenceField& field, const PooledReadings& pooled, const Suspect& suspect) {
  std::array<Row, 2> patterns;
  for (const int level : {0, 1}) {
    patterns[level] = Row::Zero(pooled.readings.size());
    patterns[level].segment(pooled.starts[suspect.track], suspect.is_upper.size()) =
        (suspect.is_upper.array() == level).cast<double>();
  }
  return *std::ranges::max_element(patterns, {}, [&](const Row& pattern) {
    return field.gain(pattern) - kSpikeNats * pattern.sum();
  });
}

TrainFit fit_trains(const ReferenceField& whole, const PooledReadings& pooled,
                    std::span<const Suspect> suspects) {
  const Index readings = pooled.readings.size();
  ReferenceField rest = whole;
  std::vector<Row> terms;
  for (const Suspect& suspect : suspects) {
    terms.push_back(false_level(rest, pooled, suspect));
    rest.allow_for(terms.back(), kSpikeNats * terms.back().sum());
  }
  // Other faults, and the readings that their own track put at the wrong level.
  for (int runs = 0; runs < kMaxWildRuns && 3 * std::ssize(terms) < readings; ++runs) {
    const ReferenceField::Run run = rest.worst_run(pooled.starts);
    if (!(run.gain > 0)) break;
    rest.withdraw(run);
    for (Index i = 0; i < run.count; ++i) terms.emplace_back(Row::Unit(readings, run.first + i));
  }
  if (suspects.empty()) return {rest.log_evidence()};
  Matrix patterns(std::ssize(terms), readings);
  for (Index i = 0; i < patterns.rows(); ++i) patterns.row(i) = terms[i];
  const Row sizes = whole.sizes_of(patterns).mean;
  return {rest.log_evidence(), sizes.head(std::ssize(suspects)),
          gp::product(gp::in(sizes), gp::in(patterns)),
          (rest.amplitude() / whole.precision().diagonal().array()).sqrt().transpose()};
}

TrainFit best_fit(std::span<const ReferenceField> fields, const PooledReadings& pooled,
                  std::span<const Suspect> suspects) {
  TrainFit best;
  for (const ReferenceField& field : fields) {
    TrainFit fit = fit_trains(field, pooled, suspects);
    if (fit.log_evidence > best.log_evidence) best = std::move(fit);
  }
  return best;
}

/// Sets one sensor's supposed spikes against what the water itself could hold.
class TrainCheck {
 public:
  TrainCheck(const TrainFit& fit, const PooledReadings& pooled, std::size_t track, double height)
      : fit_(fit),
        pooled_(pooled),
        first_(pooled.starts[track]),
        end_(pooled.starts[track + 1]),
        height_(height) {}

  /// Indices into the pooled readings. None unless the sensor is shown to spike.
  [[nodiscard]] std::vector<Index> spikes() const {
    std::vector<Index> spikes;
    std::vector<double> sds;
    int runs = 0;
    for (Index i = first_; i < end_; ++i) {
      if (!is_spike(i) || is_corroborated(i)) continue;
      runs += spikes.empty() || spikes.back() + 1 < i ? 1 : 0;
      spikes.push_back(i);
      sds.push_back(fit_.sds[i]);
    }
    const double sd = median(std::move(sds));
    const bool stands_out = sd < kMaxSdShare && std::abs(height_) > std::max(1.0, kMinHeightZ * sd);
    if (runs < 2 || !stands_out || !has_sharp_edges(spikes) || is_a_patch(spikes, runs)) return {};
    return spikes;
  }

 private:
  [[nodiscard]] double share(Index i) const { return fit_.excesses[i] / height_; }
  [[nodiscard]] bool is_spike(Index i) const {
    return std::abs(share(i) - 1) < kTrainHeightTolerance;
  }

  /// By another sensor, or by a shoulder on its own track.
  [[nodiscard]] bool is_corroborated(Index spike) const {
    const double reach_m =
        kTrainReachLegs * std::max(pooled_.gap_m(spike, std::max(spike - 1, first_)),
                                   pooled_.gap_m(spike, std::min(spike + 1, end_ - 1)));
    for (Index i = 0; i < fit_.excesses.size(); ++i) {
      const bool is_own = i >= first_ && i < end_;
      if (share(i) > kMinTrainCorroboration && !(is_own && share(i) > 1 - kTrainHeightTolerance) &&
          pooled_.gap_m(i, spike) < reach_m) {
        return true;
      }
    }
    return false;
  }

  /// A sensor leaps into and out of a spike, while a boat sails into other water by degrees.
  [[nodiscard]] bool has_sharp_edges(std::span<const Index> spikes) const {
    int edges = 0;
    int sharp = 0;
    for (const Index spike : spikes) {
      for (const Index next : {spike - 1, spike + 1}) {
        if (next < first_ || next >= end_ || std::ranges::binary_search(spikes, next)) continue;
        const double step = pooled_.readings.values[spike] - pooled_.readings.values[next];
        ++edges;
        sharp += step / height_ > kMinEdgeShare ? 1 : 0;
      }
    }
    return 2 * sharp >= edges;
  }

  [[nodiscard]] bool is_a_patch(std::span<const Index> spikes, int runs) const {
    Path raised;
    Path sound;
    for (const Index spike : spikes) raised.push_back(pooled_.position(spike));
    for (Index i = 0; i < fit_.excesses.size(); ++i) {
      if (std::abs(share(i)) < kMinTrainCorroboration) sound.push_back(pooled_.position(i));
    }
    return could_be_one_patch(raised, sound, runs);
  }

  const TrainFit& fit_;
  const PooledReadings& pooled_;
  Index first_;
  Index end_;
  double height_;
};

}  // namespace

std::vector<std::size_t> find_spike_trains(std::span<const Track> tracks,
                                           const RobustScales& scales, bool field_changes) {
  if (!suits_a_reference_field(scales)) return {};
  std::vector<Suspect> suspects;
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    if (auto levels = likeliest_levels(tracks[t], scales))
      suspects.push_back({t, std::move(levels->is_upper)});
  }
  if (suspects.empty()) return {};

  const PooledReadings pooled(tracks, scales);
  std::vector<ReferenceField> fields;
  for (const gp::Kernel& kernel : misfit_kernels(pooled, scales.radius_m, field_changes))
    fields.emplace_back(kernel, pooled.readings);
  const TrainFit fit = best_fit(fields, pooled, suspects);
  std::vector<std::size_t> samples;
  for (Index i = 0; i < fit.heights.size(); ++i) {
    const std::size_t t = suspects[i].track;
    const std::vector<Index> spikes = TrainCheck(fit, pooled, t, fit.heights[i]).spikes();
    if (spikes.empty()) continue;
    std::vector<Suspect> others = suspects;
    others.erase(others.begin() + i);
    if (fit.log_evidence < best_fit(fields, pooled, others).log_evidence + kMinEvidenceNats)
      continue;
    for (const Index spike : spikes) samples.push_back(tracks[t][spike - pooled.starts[t]].sample);
  }
  return samples;
}

}  // namespace flotilla::screening
