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
/// In usual steps. The field's own steps would match a smaller height.
constexpr double kMinHeightSteps = 3;
constexpr std::ptrdiff_t kMinSpikingSensors = 3;

bool is_like(double rise, double height) { return std::abs(rise / height - 1) < kHeightTolerance; }

/// Adds the height of each run of the track's spikes.
void add_rises(const Track& track, std::span<const ReadingFlag> flags, double background,
               std::vector<double>& rises) {
  bool in_run = false;
  for (const Reading& reading : track) {
    const bool is_spike = flags[reading.sample] == ReadingFlag::kSpike;
    if (is_spike && !in_run) rises.push_back(reading.value - background);
    if (flags[reading.sample] == ReadingFlag::kGood) background = reading.value;
    in_run = is_spike;
  }
}

/// The height that most runs of the tracks' spikes share, if at least `min_runs` do.
std::optional<double> usual_height(std::span<const Track> tracks,
                                   std::span<const ReadingFlag> flags, double background,
                                   std::ptrdiff_t min_runs) {
  std::vector<double> rises;
  for (const Track& track : tracks) add_rises(track, flags, background, rises);
  const double height = median(rises);
  const auto alike =
      std::ranges::count_if(rises, [&](double rise) { return is_like(rise, height); });
  if (alike < min_runs || 2 * alike <= std::ssize(rises)) return std::nullopt;
  return height;
}

/// Spikes of one height on several sensors have one cause, which may strike any of them.
std::optional<double> fleet_height(std::span<const Track> tracks,
                                   std::span<const ReadingFlag> flags, double background) {
  const auto spiking = std::ranges::count_if(tracks, [&](const Track& track) {
    return usual_height({&track, 1}, flags, background, 1).has_value();
  });
  return spiking < kMinSpikingSensors ? std::nullopt
                                      : usual_height(tracks, flags, background, kMinSpikingSensors);
}

}  // namespace

std::vector<std::size_t> find_recurring_spikes(std::span<const Track> tracks,
                                               std::span<const ReadingFlag> flags,
                                               const RobustScales& scales) {
  std::vector<std::size_t> spikes;
  const std::optional<double> shared_height = fleet_height(tracks, flags, scales.median);
  for (const Track& track : tracks) {
    std::optional<double> height = usual_height({&track, 1}, flags, scales.median, 2);
    if (!height) height = shared_height;
    if (!height || std::abs(*height) < kMinHeightSteps * scales.step) continue;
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
