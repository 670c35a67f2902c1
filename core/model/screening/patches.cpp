#include "core/model/screening/patches.hpp"

#include <algorithm>

namespace flotilla::screening {
namespace {

// A place lies between two others if it sees them at an angle with a cosine below these.
/// From outside a disc, its centre and any other place in it are under a right angle apart.
constexpr double kCosineWithCentre = -0.2;
/// 150°. Two passes do not show where the centre is. Of many, some are so close along the edge.
constexpr double kCosineWithinPair = -0.87;
/// Spikes seldom make so many runs that are so long on average.
constexpr int kMinPasses = 3;
constexpr double kMinReadingsPerPass = 3;

bool is_between(Point place, Point a, Point b, double cosine) {
  return dot(a - place, b - place) < cosine * distance_m(a, place) * distance_m(b, place);
}

}  // namespace

bool could_be_one_patch(std::span<const Point> raised, std::span<const Point> sound, int runs) {
  Point centre;
  for (const Point place : raised) centre = centre + place * (1.0 / std::ssize(raised));
  double radius_m = 0;
  for (const Point place : raised) radius_m = std::max(radius_m, distance_m(place, centre));
  return std::ranges::none_of(sound, [&](Point place) {
    return distance_m(place, centre) < radius_m &&
           std::ranges::any_of(
               raised,
               [&](Point a) {
                 return is_between(place, a, centre, kCosineWithCentre) ||
                        (runs < kMinPasses &&
                         std::ranges::any_of(
                             raised,
                             [&](Point b) { return is_between(place, a, b, kCosineWithinPair); }));
               });
  });
}

std::vector<std::size_t> find_patches(std::span<const Track> tracks,
                                      std::span<const ReadingFlag> flags) {
  std::vector<std::size_t> samples;
  const auto is_spike = [&](const Reading& at) { return flags[at.sample] == ReadingFlag::kSpike; };
  for (const Track& track : tracks) {
    Path raised;
    int runs = 0;
    for (std::size_t i = 0; i < track.size(); ++i) {
      if (!is_spike(track[i])) continue;
      raised.push_back(track[i].position);
      runs += i == 0 || !is_spike(track[i - 1]) ? 1 : 0;
    }
    if (runs < kMinPasses || static_cast<double>(raised.size()) < kMinReadingsPerPass * runs)
      continue;
    Path sound;
    for (const Track& any : tracks) {
      for (const Reading& reading : any) {
        if (flags[reading.sample] == ReadingFlag::kGood) sound.push_back(reading.position);
      }
    }
    if (!could_be_one_patch(raised, sound, runs)) continue;
    for (const Reading& reading : track) {
      if (is_spike(reading)) samples.push_back(reading.sample);
    }
  }
  return samples;
}

}  // namespace flotilla::screening
