// A sensor that has been caught spiking gets no benefit of the doubt: any short run that leaves its
// track by the height of those spikes is more of them, though it could pass for a hot spot.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/model/screening/tracks.hpp"
#include "core/quantile.hpp"

namespace flotilla::screening {
namespace {

/// Spikes are alike if their heights differ by less than this share.
constexpr double kHeightTolerance = 0.3;
/// A sensor that spikes at every third reading does so this often in a row once in half a million.
constexpr std::size_t kMaxRun = 12;

bool is_like(double rise, double height) { return std::abs(rise / height - 1) < kHeightTolerance; }

/// The height that at least two runs of the track's spikes share, and most of them.
std::optional<double> usual_height(const Track& track, std::span<const ReadingFlag> flags,
                                   double background) {
  std::vector<double> rises;
  bool in_run = false;
  for (const Reading& reading : track) {
    const bool is_spike = flags[reading.sample] == ReadingFlag::kSpike;
    if (is_spike && !in_run) rises.push_back(reading.value - background);
    if (flags[reading.sample] == ReadingFlag::kGood) background = reading.value;
    in_run = is_spike;
  }
  const double height = median(rises);
  const auto alike =
      std::ranges::count_if(rises, [&](double rise) { return is_like(rise, height); });
  if (alike < 2 || 2 * alike <= std::ssize(rises)) return std::nullopt;
  return height;
}

}  // namespace

std::vector<std::size_t> find_recurring_spikes(std::span<const Track> tracks,
                                               std::span<const ReadingFlag> flags,
                                               const RobustScales& scales) {
  std::vector<std::size_t> spikes;
  for (const Track& track : tracks) {
    const std::optional<double> height = usual_height(track, flags, scales.median);
    if (!height) continue;
    double background = scales.median;
    std::vector<std::size_t> run;
    const auto end_run = [&] {
      if (run.size() <= kMaxRun) spikes.insert(spikes.end(), run.begin(), run.end());
      run.clear();
    };
    for (const Reading& reading : track) {
      if (flags[reading.sample] != ReadingFlag::kGood) continue;
      // Within a run the field moves on, so the background follows the spikes.
      if (is_like(reading.value - background, *height)) {
        run.push_back(reading.sample);
        background = std::midpoint(background, reading.value - *height);
      } else {
        end_run();
        background = reading.value;
      }
    }
    end_run();
  }
  return spikes;
}

}  // namespace flotilla::screening
