// Between sparse stops a sound field changes a good deal, which hides faults from the tests that go
// along a track. Against the whole field they stand out, and their shape in time tells them from a
// hot spot: that is a hump, spikes are flat, and a drift that has ended is a ramp and a fall.

#include <algorithm>
#include <cmath>

#include "core/model/screening/misfits.hpp"
#include "core/model/screening/reference_field.hpp"

namespace flotilla::screening {
namespace {

// In standard deviations of a reading's prediction from the rest.
constexpr double kMinMisfitZ = 3.5;
constexpr double kMinDriftZ = 8;
constexpr double kMinEpisodeSpikeZ = 14;
/// Where predictions err by more of the field's deviation, one reading may well be far from the
/// rest.
constexpr double kMaxSpikeSdShare = 0.3;
/// An episode keeps to a line if it strays by less than this share of its height, beyond its error.
constexpr double kLineTolerance = 0.08;
/// A ramp begins below this share of its final height.
constexpr double kMaxRampStartShare = 0.7;
/// A neighbour corroborates with this share of the height. Spikes of one sensor differ by less than
/// the second, and ramps with one cause by less than the third.
constexpr double kMinCorroboratingShare = 0.05;
constexpr double kSameHeightTolerance = 0.15;
constexpr double kSameRateTolerance = 0.3;
/// Of the reach of a neighbour. A reading this close is a second visit to the same place.
constexpr double kSecondVisitShare = 0.05;

/// Consecutive misfits of one sensor, all on the same side.
struct Episode {
  std::vector<Misfit> misfits;

  [[nodiscard]] const Misfit& last() const { return misfits.back(); }
  [[nodiscard]] const Track& track() const { return *last().track; }
  [[nodiscard]] double rate() const {
    return (last().excess - misfits[0].excess) /
           (last().reading().time_s - misfits[0].reading().time_s);
  }
  /// The longer of the legs into it and out of it.
  [[nodiscard]] double leg_m() const {
    const auto leg_to = [&](std::size_t place) {
      return place == 0 || place >= track().size()
                 ? 0
                 : distance_m(track()[place - 1].position, track()[place].position);
    };
    return std::max(leg_to(misfits[0].place), leg_to(last().place + 1));
  }
  /// Whether it keeps to the line of that slope through its last reading.
  [[nodiscard]] bool follows(double slope) const {
    return std::ranges::all_of(misfits, [&](const Misfit& misfit) {
      const double line =
          last().excess + slope * (misfit.reading().time_s - last().reading().time_s);
      return std::abs(misfit.excess - line) <
             kLineTolerance * std::abs(last().excess) + 2 * misfit.sd;
    });
  }
  /// Readings close together are expected to agree, so only well-spaced ones count.
  [[nodiscard]] bool is_flat() const {
    const double length_m = distance_m(misfits[0].reading().position, last().reading().position);
    return misfits.size() == 1 || (misfits.size() <= 3 && length_m > leg_m() / 2 && follows(0));
  }
  [[nodiscard]] bool ends_its_track() const { return last().place + 1 == track().size(); }
  [[nodiscard]] bool rises_then_falls() const {
    const double first_share = misfits[0].excess / last().excess;
    return misfits.size() > 1 && !ends_its_track() && first_share < kMaxRampStartShare &&
           follows(rate());
  }
};

std::vector<Episode> episodes_of(const std::vector<Misfit>& misfits) {
  std::vector<Episode> episodes;
  for (const Misfit& misfit : misfits) {
    const Misfit* before = episodes.empty() ? nullptr : &episodes.back().last();
    if (before == nullptr || before->track != misfit.track || before->place + 1 != misfit.place ||
        before->excess * misfit.excess < 0) {
      episodes.emplace_back();
    }
    episodes.back().misfits.push_back(misfit);
  }
  return episodes;
}

/// By a nearby misfit of another sensor, or one of its own of another height or on a second visit.
bool is_corroborated(const Episode& episode, const std::vector<Episode>& episodes,
                     const RobustScales& scales) {
  const double reach_m =
      std::max(1.5 * episode.leg_m(), 3 * scales.radius_m / std::sqrt(scales.count));
  for (const Episode& other : episodes) {
    if (&other == &episode) continue;
    for (const Misfit& neighbour : other.misfits) {
      const double share = neighbour.excess / episode.last().excess;
      if (share < kMinCorroboratingShare) continue;
      const bool may_be_a_like_spike =
          neighbour.track == &episode.track() && std::abs(share - 1) < kSameHeightTolerance;
      const auto is_near = [&](const Misfit& own) {
        return distance_m(neighbour.reading().position, own.reading().position) <
               reach_m * (may_be_a_like_spike ? kSecondVisitShare : 1);
      };
      if (std::ranges::any_of(episode.misfits, is_near)) return true;
    }
  }
  return false;
}

bool is_seen_by_another(const Episode& episode, std::vector<Episode> episodes,
                        const RobustScales& scales) {
  std::erase_if(episodes, [&](const Episode& other) { return &other.track() == &episode.track(); });
  return is_corroborated(episode, episodes, scales);
}

/// Whether it is flat, and its sensor has left the field by the same height somewhere else.
bool has_like_spike(const Episode& episode, const std::vector<Episode>& episodes) {
  return episode.is_flat() && std::ranges::any_of(episodes, [&](const Episode& other) {
           return &other.track() == &episode.track() && other.is_flat() &&
                  std::abs(other.last().excess / episode.last().excess - 1) <
                      kSameHeightTolerance &&
                  distance_m(other.last().reading().position, episode.last().reading().position) >
                      episode.leg_m() / 2;
         });
}

/// Two readings make no ramp, unless another sensor ramped at the same time and rate.
bool has_twin(const Episode& ramp, const std::vector<Episode>& episodes) {
  return std::ranges::any_of(episodes, [&](const Episode& other) {
    return &other.track() != &ramp.track() && other.rises_then_falls() &&
           std::abs(other.rate() / ramp.rate() - 1) < kSameRateTolerance &&
           other.misfits[0].reading().time_s < ramp.last().reading().time_s &&
           ramp.misfits[0].reading().time_s < other.last().reading().time_s;
  });
}

bool is_repeat(const Reading& before, const Reading& reading) {
  return reading.value == before.value && reading.position != before.position && reading.value != 0;
}

/// Whether a repeat is nothing unusual for the sensor.
bool is_coarse(const Track& track) {
  constexpr int kMinRuns = 4;
  int runs = 0;
  for (std::size_t i = 1; i < track.size(); ++i)
    runs += is_repeat(track[i - 1], track[i]) && (i == 1 || track[i - 2].value != track[i].value)
                ? 1
                : 0;
  return runs >= kMinRuns;
}

/// Every such episode has a leap or a repeat, so most sound surveys are spared the search.
bool is_suspect(std::span<const Track> tracks, const RobustScales& scales) {
  return std::ranges::any_of(tracks, [&](const Track& track) {
    return std::ranges::adjacent_find(track, [&](const Reading& a, const Reading& b) {
             return std::abs(a.value - b.value) > scales.leap() || is_repeat(a, b);
           }) != track.end();
  });
}

}  // namespace

FaultyEpisodes find_episodes(std::span<const Track> tracks, const RobustScales& scales,
                             const std::vector<bool>& distrusted, bool field_changes) {
  FaultyEpisodes faulty;
  if (!suits_a_reference_field(scales) || !is_suspect(tracks, scales)) return faulty;
  std::vector<Misfit> misfits = find_misfits(tracks, scales, field_changes);
  std::erase_if(misfits, [](const Misfit& misfit) {
    return std::abs(misfit.excess) < kMinMisfitZ * misfit.sd;
  });
  for (const Misfit& misfit : misfits) {
    if (misfit.place > 0 && is_repeat((*misfit.track)[misfit.place - 1], misfit.reading()) &&
        std::abs(misfit.excess) > 3 * scales.resolution && !is_coarse(*misfit.track)) {
      faulty.stuck.push_back(misfit.reading().sample);
    }
  }
  const std::vector<Episode> episodes = episodes_of(misfits);
  for (const Episode& episode : episodes) {
    const double height = std::abs(episode.last().excess);
    const double sd = episode.last().sd;
    if (height < scales.spread) continue;
    const bool is_predictable = sd < kMaxSpikeSdShare * scales.spread;
    if (is_predictable && (distrusted[&episode.track() - tracks.data()] ||
                           (height > kMinDriftZ * sd && has_like_spike(episode, episodes)))) {
      if (is_seen_by_another(episode, episodes, scales)) continue;
      for (const Misfit& misfit : episode.misfits) faulty.spikes.push_back(misfit.reading().sample);
      continue;
    }
    if (height < kMinDriftZ * sd) continue;
    const bool ramp = episode.rises_then_falls();
    const bool twinned = ramp && has_twin(episode, episodes);
    if (!twinned && is_corroborated(episode, episodes, scales)) continue;
    const bool drift = twinned || (ramp && episode.misfits.size() > 2);
    if (!drift && !(episode.is_flat() && height > kMinEpisodeSpikeZ * sd && is_predictable)) {
      // With no reading after it, a hot spot's flank cannot be told from the start of a fault.
      if (!episode.ends_its_track() || !is_predictable) continue;
      for (const Misfit& misfit : episode.misfits)
        faulty.doubt_sd = std::hypot(faulty.doubt_sd, misfit.excess / std::sqrt(scales.count));
      continue;
    }
    for (const Misfit& misfit : episode.misfits) {
      (drift ? faulty.drifted : faulty.spikes).push_back(misfit.reading().sample);
    }
  }
  return faulty;
}

}  // namespace flotilla::screening
