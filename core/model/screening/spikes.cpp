// A spike stands far out from its track, further than the field's own surprises do, and nothing
// near it leans the same way. A hot spot has shoulders.

#include <algorithm>
#include <cmath>

#include "core/model/screening/tracks.hpp"
#include "core/water/geometry/segment_tree.hpp"

namespace flotilla::screening {
namespace {

// In usual gaps between neighbouring readings.
constexpr double kLeaning = 3.5;
constexpr double kClearLeaning = 15;
constexpr double kLeastSpike = 7;
constexpr double kCertainSuspect = 50;

/// A reading that stands out from those before and after it, or from the whole field.
struct Outlier {
  const Track* track = nullptr;
  std::size_t place = 0;
  double background = 0;
  double usual_gap = 0;
  double reach_m = 0;  ///< Within this, another reading is a neighbour.

  [[nodiscard]] const Reading& reading() const { return (*track)[place]; }
  [[nodiscard]] double rise() const { return reading().value - background; }
  [[nodiscard]] double surprise() const { return std::abs(rise()) / usual_gap; }
  [[nodiscard]] bool is_like(const Reading& other) const {
    return std::abs(other.value - reading().value) < 0.4 * std::abs(rise());
  }
  /// Whether the track stays at this height for longer than spikes would, or slopes up to it.
  [[nodiscard]] bool is_a_hill() const {
    constexpr std::size_t kLongRun = 5;
    std::size_t first = place;
    while (first > 0 && place - first < kLongRun && is_like((*track)[first - 1])) --first;
    std::size_t end = place + 1;
    while (end < track->size() && end - first < kLongRun && is_like((*track)[end])) ++end;
    return end - first >= kLongRun || (first > 0 && is_borne_out_by((*track)[first - 1])) ||
           (end < track->size() && is_borne_out_by((*track)[end]));
  }
  [[nodiscard]] bool is_borne_out_by(const Reading& other) const {
    const double share = (other.value - background) / rise();
    return share > 0.002 &&
           share * surprise() > std::clamp(surprise() / 4, kLeaning, kClearLeaning);
  }
};

Outlier compare_with_track(const Track& track, std::size_t place, const Norms& norms) {
  constexpr std::size_t kSide = 3;
  const Reading& reading = track[place];
  double nearest_m = track.size() > 1 ? HUGE_VAL : norms.radius_m;
  double longest_leg_m = track.size() > 1 ? 0 : norms.radius_m / std::sqrt(norms.count) * 3;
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
  const double background = alone ? norms.median : std::clamp(norms.median, lowest, highest);
  const double gap = norms.usual_gap(alone ? std::max(nearest_m, norms.radius_m) : nearest_m);
  return {&track, place, background, gap, 1.5 * longest_leg_m};
}

/// The surprise above which readings are suspect: where a clear gap parts them from the rest.
double suspect_level(const std::vector<Outlier>& outliers, double largest_other) {
  std::vector<double> surprises(outliers.size());
  std::ranges::transform(outliers, surprises.begin(), &Outlier::surprise);
  std::ranges::sort(surprises);
  for (const double surprise : surprises) {
    if (surprise > kCertainSuspect || surprise > std::max(kLeastSpike, 2 * largest_other))
      return surprise;
    largest_other = std::max(largest_other, surprise);
  }
  return HUGE_VAL;
}

class Jury {
 public:
  Jury(const std::vector<Outlier>& outliers, double level) : outliers_(outliers), level_(level) {
    std::vector<Point> positions;
    positions.reserve(outliers.size());
    for (const Outlier& outlier : outliers) positions.push_back(outlier.reading().position);
    tree_ = water::SegmentTree::of_points(positions);
  }

  /// With `spiking`, readings of the same height from the same sensor do not speak for it.
  [[nodiscard]] bool bears_out(const Outlier& suspect, bool spiking) const {
    const auto speaks_for = [&](const Reading& other, bool same_sensor) {
      return suspect.is_borne_out_by(other) && !(same_sensor && spiking && suspect.is_like(other));
    };
    const Track& track = *suspect.track;
    if (suspect.place > 0 && speaks_for(track[suspect.place - 1], true)) return true;
    if (suspect.place + 1 < track.size() && speaks_for(track[suspect.place + 1], true)) return true;

    int hearings_left = 64;  // Bounds the work where readings are piled on one spot.
    const auto witness =
        tree_.nearest_if(suspect.reading().position, suspect.reach_m, [&](const water::Foot& foot) {
          const Outlier& other = outliers_[foot.id];

          return --hearings_left <= 0 ||
                 (&other != &suspect && speaks_for(other.reading(), other.track == &track));
        });
    return witness && hearings_left > 0;
  }

  /// Adds the spikes among one track's outliers. Those that only their like bear out are one
  /// flat-topped hot spot if they come together, and a spiking sensor if they come apart.
  void judge(std::span<const Outlier> of_track, std::vector<std::size_t>& spikes) const {
    std::vector<const Outlier*> accused;
    for (const Outlier& outlier : of_track) {
      if (outlier.surprise() >= level_ && !outlier.is_a_hill() && !bears_out(outlier, true)) {
        accused.push_back(&outlier);
      }
    }
    if (accused.empty()) return;
    const auto by_the_first = [first = accused.front()](const Outlier* outlier) {
      return distance_m(outlier->reading().position, first->reading().position) <
             first->reach_m / 3;
    };
    const bool together = accused.back()->place - accused.front()->place < accused.size() ||
                          std::ranges::all_of(accused, by_the_first);
    const auto lone = [&](const Outlier* outlier) { return !bears_out(*outlier, false); };
    const bool spiking = !together && (accused.size() > 2 || std::ranges::any_of(accused, lone));
    for (const Outlier* outlier : accused) {
      if (spiking || lone(outlier)) spikes.push_back(outlier->reading().sample);
    }
  }

 private:
  const std::vector<Outlier>& outliers_;
  double level_;
  water::SegmentTree tree_;
};

}  // namespace

std::vector<std::size_t> find_spikes(std::span<const Track> tracks, const Norms& norms) {
  if (norms.count < 6 || norms.usual_gap(norms.radius_m) == 0) return {};
  std::vector<Outlier> outliers;
  double largest_other = 0;
  for (const Track& track : tracks) {
    for (std::size_t place = 0; place < track.size(); ++place) {
      const Outlier outlier = compare_with_track(track, place, norms);
      const double unusual = std::abs(track[place].value - norms.median);
      // An ordinary reading among extraordinary ones is not the one in doubt.
      if (outlier.usual_gap == 0 ||
          std::abs(outlier.background - norms.median) > std::max(unusual, kLeaning * norms.spread))
        continue;
      if (outlier.surprise() > kLeaning || unusual > kLeaning * norms.spread) {
        outliers.push_back(outlier);
      } else {
        largest_other = std::max(largest_other, outlier.surprise());
      }
    }
  }
  const double level = suspect_level(outliers, largest_other);
  if (level == HUGE_VAL) return {};

  const Jury jury(outliers, level);
  std::vector<std::size_t> spikes;
  for (auto first = outliers.begin(); first != outliers.end();) {
    const auto last = std::find_if(
        first, outliers.end(), [&](const Outlier& other) { return other.track != first->track; });
    jury.judge({first, last}, spikes);
    first = last;
  }
  return spikes;
}

}  // namespace flotilla::screening
