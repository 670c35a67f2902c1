// A sensor drifts when it parts from the other sensors at a steady rate, wherever its boat goes.
// A boat that sails into a hot spot parts from them too, but then place explains it as well as
// time.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/model/screening/tracks.hpp"
#include "core/quantile.hpp"
#include "core/water/geometry/segment_tree.hpp"

namespace flotilla::screening {
namespace {

constexpr std::size_t kMaxStretches = 40;
constexpr std::size_t kLeastRamp = 4;
/// In a larger fleet, one sensor hardly moves the scales by which it is judged.
constexpr std::size_t kSmallFleet = 12;
constexpr double kLeastSurprise = 4;

/// A long track as a few stretches, each with its median value and the place of its first reading
/// in `sample`.
Track in_stretches(const Track& track) {
  Track stretches;
  const std::size_t count = std::min(kMaxStretches, track.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * track.size() / count;
    const std::size_t end = (i + 1) * track.size() / count;
    std::vector<double> values;
    for (std::size_t k = first; k < end; ++k) values.push_back(track[k].value);
    const Reading& middle = track[(first + end) / 2];
    stretches.push_back({middle.position, middle.time_s, quantile(std::move(values), 0.5), first});
  }
  return stretches;
}

/// A stretch against what the other sensors suggest for its place.
struct Comparison : Reading {
  double excess = 0;
  double usual_gap = 0;
  double neighbour_m = 0;  ///< To the nearest reading of another sensor.
};

/// An excess of `rate * (t - start_s)` on the stretches from `first` to `last`.
struct Ramp {
  std::size_t first = 0;
  std::size_t last = 0;
  double start_s = 0;
  double rate = 0;

  [[nodiscard]] double at(const Comparison& stretch) const {
    return rate * (stretch.time_s - start_s);
  }
};

/// The least-squares ramp that ends at `peak`, carried on while the later stretches follow it.
Ramp fit_ramp(std::span<const Comparison> stretches, std::size_t peak) {
  Ramp best{peak, peak};
  double most_explained = 0;
  for (std::size_t first = 0; first < peak; ++first) {
    const double before_s = stretches[first - (first > 0 ? 1 : 0)].time_s;
    for (const double start_s : {before_s, (before_s + stretches[first].time_s) / 2}) {
      double along = 0;
      double squares = 0;
      for (const Comparison& stretch : stretches.subspan(first, peak + 1 - first)) {
        along += (stretch.time_s - start_s) * stretch.excess;
        squares += std::pow(stretch.time_s - start_s, 2);
      }
      if (!(along * along / squares > most_explained)) continue;
      most_explained = along * along / squares;
      best = {first, peak, start_s, along / squares};
    }
  }
  while (best.last + 1 < stretches.size() &&
         stretches[best.last + 1].excess / stretches[peak].excess > 0.5) {
    ++best.last;
  }
  return best;
}

/// The sums of squares of the sensor's own values that a line in time, and a plane, leave over.
struct Misfits {
  double total = 0;
  double by_time = 0;
  double by_place = 0;
  double rate = 0;
};

Misfits misfits_of(std::span<const Comparison> stretches) {
  using Column = std::vector<double>;
  const auto inner = [](const Column& a, const Column& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const auto without = [&](Column column, const Column& part) {
    const double share = inner(column, part) / std::max(inner(part, part), 1e-12);
    for (std::size_t i = 0; i < column.size(); ++i) column[i] -= share * part[i];
    return column;
  };
  const auto centred = [&](const auto& pick) {
    Column column(stretches.size());
    std::ranges::transform(stretches, column.begin(), pick);
    return without(std::move(column), Column(stretches.size(), 1));
  };
  const Column values = centred([](const Reading& at) { return at.value; });
  const Column times = centred([](const Reading& at) { return at.time_s; });
  const Column east = centred([](const Reading& at) { return at.position.x; });
  const Column north = without(centred([](const Reading& at) { return at.position.y; }), east);
  const Column after_time = without(values, times);
  const Column after_place = without(without(values, east), north);
  return {inner(values, values), inner(after_time, after_time), inner(after_place, after_place),
          inner(values, times) / inner(times, times)};
}

bool is_drift(std::span<const Comparison> stretches, const Ramp& ramp) {
  if (ramp.last + 1 - ramp.first < kLeastRamp) return false;
  const std::size_t from = ramp.first - (ramp.first > 0 ? 1 : 0);
  const auto run = stretches.subspan(from, ramp.last + 1 - from);
  const Misfits misfits = misfits_of(run);
  if (!(misfits.by_time < 0.1 * misfits.total && misfits.rate / ramp.rate > 0.5)) return false;

  // Time must beat place by more when there are few stretches to tell them apart.
  const double margin = 2 + 20 / std::pow(static_cast<double>(run.size()) - 3, 2);
  if (misfits.by_place > margin * misfits.by_time) return true;
  // On a straight course they cannot be told apart, unless another sensor has been by its far end.
  const double length_m = distance_m(run.front().position, run.back().position);
  return std::ranges::count_if(run.last(run.size() / 2), [&](const Comparison& stretch) {
           return stretch.neighbour_m <= length_m / 8 && stretch.excess / ramp.at(stretch) > 0.7;
         }) >= 2;
}

class Fleet {
 public:
  explicit Fleet(std::span<const Track> tracks) {
    std::vector<Point> positions;
    for (const Track& track : tracks) {
      for (const Reading& stretch : stretches_.emplace_back(in_stretches(track))) {
        positions.push_back(stretch.position);
        neighbours_.emplace_back(stretches_.size() - 1, stretch.value);
      }
    }
    tree_ = water::SegmentTree::of_points(positions);
    if (tracks.size() > kSmallFleet) shared_scales_.emplace(stretches_);
  }

  [[nodiscard]] std::vector<Comparison> compare(std::size_t track) const {
    const RobustScales scales =
        shared_scales_ ? *shared_scales_ : RobustScales(stretches_, &stretches_[track]);
    if (scales.count < kLeastRamp) return {};
    std::vector<Comparison> comparisons;
    for (const Reading& stretch : stretches_[track]) {
      const auto neighbour = tree_.nearest_if(
          stretch.position, HUGE_VAL,
          [&](const water::Foot& foot) { return neighbours_[foot.id].first != track; });
      if (!neighbour) return {};
      const double trust =
          std::exp(-std::pow(2 * neighbour->distance_m / std::max(scales.radius_m, 1e-9), 2));
      const double expected = std::lerp(scales.median, neighbours_[neighbour->id].second, trust);
      comparisons.push_back({stretch, stretch.value - expected,
                             scales.usual_gap(neighbour->distance_m), neighbour->distance_m});
    }
    return comparisons;
  }

 private:
  std::vector<Track> stretches_;
  std::vector<std::pair<std::size_t, double>>
      neighbours_;  ///< The track and value of each stretch.
  water::SegmentTree tree_;
  std::optional<RobustScales> shared_scales_;
};

/// Adds the drift that leads to the greatest excess, then looks before and after it. The last of
/// `stretches` ends at reading `end` of the track.
void add_drift(const Track& track, std::span<const Comparison> stretches, std::size_t end,
               std::vector<std::size_t>& drifted) {
  if (stretches.size() < kLeastRamp) return;
  const auto peak =
      std::ranges::max_element(stretches, {}, [](const auto& at) { return std::abs(at.excess); });
  if (!(std::abs(peak->excess) > kLeastSurprise * peak->usual_gap)) return;
  const Ramp ramp = fit_ramp(stretches, peak - stretches.begin());
  if (!is_drift(stretches, ramp)) return;
  const auto later = stretches.subspan(ramp.last + 1);
  const std::size_t stop = later.empty() ? end : later[0].sample;
  for (std::size_t i = stretches[ramp.first].sample; i < stop; ++i)
    drifted.push_back(track[i].sample);
  // The fault may have ended part of the way through the next stretch.
  for (std::size_t i = stop; i < end && (track[i].value - later[0].value) / peak->excess > 0.5;
       ++i) {
    drifted.push_back(track[i].sample);
  }
  add_drift(track, stretches.first(ramp.first), stretches[ramp.first].sample, drifted);
  add_drift(track, later, end, drifted);
}

}  // namespace

std::vector<std::size_t> find_drift(std::span<const Track> tracks) {
  std::vector<std::size_t> drifted;
  if (tracks.size() < 2) return drifted;
  const Fleet fleet(tracks);
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    if (tracks[i].size() >= kLeastRamp)
      add_drift(tracks[i], fleet.compare(i), tracks[i].size(), drifted);
  }
  return drifted;
}

}  // namespace flotilla::screening
