// A sensor is stuck when it repeats a value that the water cannot have held. Repeats alone prove
// nothing: a field may be constant, a sensor coarse, or a value at the limit of detection.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/model/screening/tracks.hpp"
#include "core/point_index.hpp"
#include "core/quantile.hpp"

namespace flotilla::screening {
namespace {

// In usual gaps between readings.
constexpr double kMaxUsualStepZ = 2;
constexpr double kMinLeapZ = 4;
constexpr double kMinContradictionZ = 3;
constexpr int kMinContradictions = 3;
/// A sensor that repeats itself more often than this by chance is coarse, and its runs prove
/// nothing.
constexpr double kMaxRepeatChance = 0.2;
/// A run is stuck if a sound survey is expected to have fewer than this many as long.
constexpr double kMaxExpectedRuns = 0.05;
/// A coarse sensor's run is checked against others once it is this many times the usual length.
constexpr double kMinRunRatio = 5;
// A brief hold: its length and its legs in radii of the survey, and its error in field deviations.
constexpr double kMaxHoldRadii = 0.75;
constexpr double kMaxDenseLegRadii = 0.06;
constexpr double kMaxHoldErrorShare = 0.5;

/// Consecutive equal readings.
struct Run {
  const Track* track = nullptr;
  std::size_t first = 0;
  std::size_t repeats = 0;

  [[nodiscard]] const Reading& at(std::size_t offset) const { return (*track)[first + offset]; }
  [[nodiscard]] double value() const { return at(0).value; }
};

std::vector<Run> runs_of(std::span<const Track> tracks) {
  std::vector<Run> runs;
  for (const Track& track : tracks) {
    for (std::size_t i = 0; i < track.size(); ++i) {
      if (i > 0 && track[i].value == track[i - 1].value) {
        ++runs.back().repeats;
      } else {
        runs.push_back({&track, i});
      }
    }
  }
  return runs;
}

/// Whether it was reached by a usual step, and left by a leap back to the truth.
bool ends_in_a_leap(const Run& run, const RobustScales& scales) {
  if (run.first == 0 || run.first + run.repeats + 1 == run.track->size()) return false;
  const auto change = [&](const Reading& from, const Reading& to) {
    return std::abs(to.value - from.value) /
           scales.usual_gap(distance_m(from.position, to.position));
  };
  return change((*run.track)[run.first - 1], run.at(0)) < kMaxUsualStepZ &&
         change(run.at(run.repeats), run.at(run.repeats + 1)) > kMinLeapZ;
}

/// A dense log often holds a value for a few readings, and carries on from about there.
bool is_brief_hold(const Run& run, const RobustScales& scales) {
  if (run.first + run.repeats + 1 == run.track->size()) return false;
  double length_m = 0;
  for (std::size_t i = 0; i < run.repeats; ++i)
    length_m += distance_m(run.at(i).position, run.at(i + 1).position);
  return length_m < std::min(kMaxHoldRadii, kMaxDenseLegRadii * run.repeats) * scales.radius_m &&
         std::abs(run.at(run.repeats + 1).value - run.value()) < kMaxHoldErrorShare * scales.spread;
}

/// Finds other readings made at about the same places as a run's.
class Neighbours {
 public:
  explicit Neighbours(const std::vector<Run>& runs) {
    std::vector<Point> positions;
    for (const Run& run : runs) {
      for (std::size_t i = 0; i <= run.repeats; ++i) {
        positions.push_back(run.at(i).position);
        runs_.push_back(&run);
      }
    }
    index_ = PointIndex(positions);
  }

  [[nodiscard]] bool contradict(const Run& run, const RobustScales& scales) const {
    constexpr std::size_t kChecks = 32;
    int against = 0;
    int compared = 0;
    for (std::size_t i = run.repeats / 4; i <= run.repeats; i += 1 + run.repeats / kChecks) {
      const auto neighbour =
          index_.nearest_within(run.at(i).position, scales.radius_m / 10,
                                [&](std::size_t near) { return runs_[near] != &run; });
      if (!neighbour) continue;
      ++compared;
      const double gap = std::abs(runs_[neighbour.index]->value() - run.value());
      if (gap > kMinContradictionZ * scales.usual_gap(neighbour.distance_m())) ++against;
    }
    return against >= kMinContradictions && 2 * against > compared;
  }

 private:
  std::vector<const Run*> runs_;
  PointIndex index_{std::span<const Point>()};
};

}  // namespace

std::vector<std::size_t> find_stuck(std::span<const Track> tracks, const RobustScales& scales) {
  const std::vector<Run> runs = runs_of(tracks);
  if (runs.size() == scales.count || runs.size() < 4) return {};
  std::map<double, int> runs_with_value;
  std::vector<double> lengths;
  for (const Run& run : runs) {
    if (run.repeats > 0) runs_with_value[run.value()] = 0;
    lengths.push_back(static_cast<double>(run.repeats + 1));
  }
  for (const Run& run : runs) {
    if (const auto entry = runs_with_value.find(run.value()); entry != runs_with_value.end())
      ++entry->second;
  }
  const auto total = static_cast<double>(runs.size());
  const auto repeated =
      static_cast<double>(std::ranges::count_if(lengths, [](double length) { return length > 1; }));
  const double repeat_chance =
      std::max((repeated - 0.75) / total, scales.resolution / scales.step / 2);
  const double usual_length = quantile(std::move(lengths), 0.75);

  std::vector<std::size_t> stuck;
  std::optional<Neighbours> neighbours;
  for (const Run& run : runs) {
    if (run.repeats < 2 || is_brief_hold(run, scales)) continue;
    const bool may_be_a_limit = run.value() == 0 || runs_with_value[run.value()] > 1;
    const bool moved = run.at(1).position != run.at(run.repeats).position;
    bool is_stuck = !may_be_a_limit && (moved || run.repeats > 4) &&
                    repeat_chance < kMaxRepeatChance &&
                    total * std::pow(repeat_chance, run.repeats) < kMaxExpectedRuns;
    if (!is_stuck && static_cast<double>(run.repeats) >= kMinRunRatio * usual_length) {
      if (!neighbours) neighbours.emplace(runs);
      is_stuck = ends_in_a_leap(run, scales) || neighbours->contradict(run, scales);
    }
    // The first of the run was a true reading.
    for (std::size_t i = 1; is_stuck && i <= run.repeats; ++i) stuck.push_back(run.at(i).sample);
  }
  return stuck;
}

}  // namespace flotilla::screening
