// A spike stands far out from its track, further than the field's own outliers do, and nothing
// near it leans the same way. A hot spot has shoulders.

#include <algorithm>
#include <cmath>

#include "core/model/screening/tracks.hpp"
#include "core/point_index.hpp"

namespace flotilla::screening {
namespace {

// In usual gaps between neighbouring readings.
constexpr double kMinOutlierZ = 3.5;
constexpr double kCorroboratingZ = 15;
constexpr double kMinSpikeZ = 7;
constexpr double kCertainSpikeZ = 50;
/// Readings are alike if they differ by less than this share of their rise from the background.
constexpr double kAlikeShare = 0.4;
/// A shoulder has at least this share of the rise, however quiet the background is.
constexpr double kMinShoulderShare = 0.002;
/// A neighbour lies within this many of the track's own legs.
constexpr double kReachLegs = 1.5;
/// Of a neighbour's reach. A reading this close is of the same place.
constexpr double kSamePlaceShare = 0.03;
/// A second visit lies within the lesser of these, in metres and of the reach.
constexpr double kRevisitM = 5;
constexpr double kRevisitShare = 0.15;
/// A surprise, and the three readings with which its own boat checks it.
constexpr std::size_t kMinRepeats = 4;
constexpr std::size_t kMinReadingsForSpikes = 6;

/// A reading that stands out from those before and after it, or from the whole field.
struct Outlier {
  const Track* track = nullptr;
  std::size_t place = 0;
  double background = 0;
  double usual_gap = 0;
  double reach_m = 0;  ///< Within this, another reading is a neighbour.

  [[nodiscard]] const Reading& reading() const { return (*track)[place]; }
  [[nodiscard]] double rise() const { return reading().value - background; }
  [[nodiscard]] double z_score() const { return std::abs(rise()) / usual_gap; }
  [[nodiscard]] bool is_like(const Reading& other) const {
    return std::abs(other.value - reading().value) < kAlikeShare * std::abs(rise());
  }
  /// Whether the track stays at this height for longer than spikes would, or slopes up to it.
  [[nodiscard]] bool is_sustained() const {
    constexpr std::size_t kLongRun = 5;
    std::size_t first = place;
    while (first > 0 && place - first < kLongRun && is_like((*track)[first - 1])) --first;
    std::size_t end = place + 1;
    while (end < track->size() && end - first < kLongRun && is_like((*track)[end])) ++end;
    return end - first >= kLongRun || (first > 0 && is_corroborated_by((*track)[first - 1])) ||
           (end < track->size() && is_corroborated_by((*track)[end]));
  }
  /// Whether the reading before or after it is within `radius_m`, and shows nothing of the kind.
  [[nodiscard]] bool is_refuted_within(double radius_m) const {
    const auto refutes = [&](const Reading& other) {
      return distance_m(other.position, reading().position) < radius_m &&
             !is_corroborated_by(other);
    };
    return (place > 0 && refutes((*track)[place - 1])) ||
           (place + 1 < track->size() && refutes((*track)[place + 1]));
  }
  [[nodiscard]] bool is_corroborated_by(const Reading& other) const {
    const double share = (other.value - background) / rise();
    return share > kMinShoulderShare &&
           share * z_score() > std::clamp(z_score() / 4, kMinOutlierZ, kCorroboratingZ);
  }
};

Outlier compare_with_track(const Track& track, std::size_t place, const RobustScales& scales) {
  constexpr std::size_t kSide = 3;
  const Reading& reading = track[place];
  double nearest_m = track.size() > 1 ? HUGE_VAL : scales.radius_m;
  double longest_leg_m = track.size() > 1 ? 0 : scales.radius_m / std::sqrt(scales.count) * 3;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (std::size_t i = place - std::min(place, kSide);
       i < std::min(track.size(), place + kSide + 1); ++i) {
    if (i == place) continue;
    lowest = std::min(lowest, track[i].value);
    highest = std::max(highest, track[i].value);
    if (i + 1 != place && i != place + 1) continue;
    const double leg_m = distance_m(track[i].position, reading.position);
    nearest_m = std::min(nearest_m, leg_m);
    longest_leg_m = std::max(longest_leg_m, leg_m);
  }
  // The most ordinary value round about, which holds even when most of the neighbours are spikes.
  const bool alone = track.size() <= kSide;
  const double background = alone ? scales.median : std::clamp(scales.median, lowest, highest);
  const double gap = scales.usual_gap(alone ? std::max(nearest_m, scales.radius_m) : nearest_m);
  return {&track, place, background, gap, kReachLegs * longest_leg_m};
}

/// The z-score above which readings are suspect: where a clear gap parts them from the rest.
double suspect_level(const std::vector<Outlier>& outliers, double largest_other) {
  std::vector<double> z_scores(outliers.size());
  std::ranges::transform(outliers, z_scores.begin(), &Outlier::z_score);
  std::ranges::sort(z_scores);
  for (const double z_score : z_scores) {
    if (z_score > kCertainSpikeZ || z_score > std::max(kMinSpikeZ, 2 * largest_other))
      return z_score;
    largest_other = std::max(largest_other, z_score);
  }
  return HUGE_VAL;
}

Path positions_of(const std::vector<Outlier>& outliers) {
  Path positions;
  for (const Outlier& outlier : outliers) positions.push_back(outlier.reading().position);
  return positions;
}

/// Outliers of one track that only each other bear out.
using Plateau = std::vector<const Outlier*>;

bool is_unbroken(const Plateau& plateau) {
  return plateau.back()->place - plateau.front()->place < plateau.size();
}

/// Whether a later visit to the place of any of them showed nothing of the kind.
bool is_refuted_by_a_revisit(const Plateau& plateau, std::span<const Track> tracks) {
  const Track* own = plateau.back()->track;
  const auto refutes = [&](const Reading& later) {
    return later.time_s > plateau.back()->reading().time_s &&
           std::ranges::any_of(plateau, [&](const Outlier* outlier) {
             return distance_m(later.position, outlier->reading().position) <
                        std::min(kRevisitM, kRevisitShare * outlier->reach_m) &&
                    !outlier->is_corroborated_by(later);
           });
  };
  return std::ranges::any_of(tracks, [&](const Track& track) {
    // The reading with which it left the plateau is no second visit.
    const std::size_t first = &track == own ? std::min(plateau.back()->place + 2, track.size()) : 0;
    return std::ranges::any_of(std::span(track).subspan(first), refutes);
  });
}

class OutlierTest {
 public:
  OutlierTest(std::span<const Track> tracks, const std::vector<Outlier>& outliers, double level)
      : tracks_(tracks), outliers_(outliers), level_(level), index_(positions_of(outliers)) {}

  /// With `spiking`, readings of the same height from the same sensor do not corroborate it.
  [[nodiscard]] bool has_corroboration(const Outlier& suspect, bool spiking) const {
    const auto corroborates = [&](const Reading& other, bool same_sensor) {
      return suspect.is_corroborated_by(other) &&
             !(same_sensor && spiking && suspect.is_like(other));
    };
    const Track& track = *suspect.track;
    if (suspect.place > 0 && corroborates(track[suspect.place - 1], true)) return true;
    if (suspect.place + 1 < track.size() && corroborates(track[suspect.place + 1], true))
      return true;

    int checks_left = 64;  // Bounds the work where readings are piled on one spot.
    const auto neighbour =
        index_.nearest_within(suspect.reading().position, suspect.reach_m, [&](std::size_t near) {
          const Outlier& other = outliers_[near];
          return --checks_left <= 0 ||
                 (&other != &suspect && corroborates(other.reading(), other.track == &track));
        });
    return neighbour && checks_left > 0;
  }

  /// Whether its sensor came back to its place, read the same each time, and was not refuted.
  [[nodiscard]] bool is_borne_out_by_a_return(const Outlier& suspect) const {
    Plateau repeats;
    for (const auto near : index_.k_nearest(suspect.reading().position, 2 * kMinRepeats)) {
      const Outlier& other = outliers_[near.index];
      if (near.distance_m() >= kRevisitM || other.track != suspect.track) continue;
      if (!suspect.is_like(other.reading()) || other.is_refuted_within(kRevisitM)) return false;
      repeats.push_back(&other);
    }
    std::ranges::sort(repeats, {}, &Outlier::place);
    return repeats.size() >= kMinRepeats && !is_unbroken(repeats) &&
           !is_refuted_by_a_revisit(repeats, tracks_);
  }

  /// Adds the spikes among one track's outliers. Those that only their like bear out are one
  /// flat-topped hot spot if they come together, and a spiking sensor if they come apart, or
  /// if a repeat at the same place shows nothing. Returns those of the hot spot.
  Plateau judge(std::span<const Outlier> of_track, Spikes& spikes) const {
    std::vector<const Outlier*> suspects;
    for (const Outlier& outlier : of_track) {
      if (outlier.z_score() < level_ || outlier.is_sustained() || has_corroboration(outlier, true))
        continue;
      if (is_borne_out_by_a_return(outlier)) {
        spikes.borne_out.push_back(outlier.reading().sample);
      } else {
        suspects.push_back(&outlier);
      }
    }
    if (suspects.empty()) return {};
    const auto by_the_first = [first = suspects.front()](const Outlier* outlier) {
      return distance_m(outlier->reading().position, first->reading().position) <
             first->reach_m / 3;
    };
    const bool together = is_unbroken(suspects) || std::ranges::all_of(suspects, by_the_first);
    const auto lone = [&](const Outlier* outlier) { return !has_corroboration(*outlier, false); };
    const auto refuted = [first = suspects.front()](const Outlier* outlier) {
      return outlier->is_refuted_within(kSamePlaceShare * first->reach_m);
    };
    const bool spiking = together ? std::ranges::any_of(suspects, refuted)
                                  : suspects.size() > 2 || std::ranges::any_of(suspects, lone);
    Plateau plateau;
    for (const Outlier* outlier : suspects) {
      if (spiking || lone(outlier)) {
        spikes.samples.push_back(outlier->reading().sample);
      } else {
        plateau.push_back(outlier);
      }
    }
    return plateau;
  }

 private:
  std::span<const Track> tracks_;
  const std::vector<Outlier>& outliers_;
  double level_;
  PointIndex index_;
};

}  // namespace

Spikes find_spikes(std::span<const Track> tracks, const RobustScales& scales, bool field_changes) {
  if (scales.count < kMinReadingsForSpikes || scales.usual_gap(scales.radius_m) == 0) return {};
  std::vector<Outlier> outliers;
  double largest_other = 0;
  for (const Track& track : tracks) {
    for (std::size_t place = 0; place < track.size(); ++place) {
      const Outlier outlier = compare_with_track(track, place, scales);
      const double unusual = std::abs(track[place].value - scales.median);
      // An ordinary reading among extraordinary ones is not the outlier.
      if (outlier.usual_gap == 0 || std::abs(outlier.background - scales.median) >
                                        std::max(unusual, kMinOutlierZ * scales.spread))
        continue;
      if (outlier.z_score() > kMinOutlierZ || unusual > kMinOutlierZ * scales.spread) {
        outliers.push_back(outlier);
      } else {
        largest_other = std::max(largest_other, outlier.z_score());
      }
    }
  }
  const double level = suspect_level(outliers, largest_other);
  if (level == HUGE_VAL) return {};

  const OutlierTest test(tracks, outliers, level);
  Spikes spikes;
  for (auto first = outliers.begin(); first != outliers.end();) {
    const auto last = std::find_if(
        first, outliers.end(), [&](const Outlier& other) { return other.track != first->track; });
    const Plateau plateau = test.judge({first, last}, spikes);
    first = last;
    if (plateau.empty() || field_changes) continue;
    if (is_refuted_by_a_revisit(plateau, tracks)) {
      for (const Outlier* outlier : plateau) spikes.samples.push_back(outlier->reading().sample);
    } else if (is_unbroken(plateau)) {
      // With a gap, its sensor has left and come back to find the same.
      spikes.unconfirmed.push_back(plateau.front()->reading().sample);
    }
  }
  return spikes;
}

}  // namespace flotilla::screening
