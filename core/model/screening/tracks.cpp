#include "core/model/screening/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "core/model/screening.hpp"
#include "core/quantile.hpp"

namespace flotilla {
namespace screening {

RobustScales::RobustScales(std::span<const Track> tracks, const Track* except) {
  std::vector<double> values;
  std::vector<double> changes;
  std::vector<double> east_m;
  std::vector<double> north_m;
  for (const Track& track : tracks) {
    if (&track == except) continue;
    for (std::size_t i = 0; i < track.size(); ++i) {
      values.push_back(track[i].value);
      east_m.push_back(track[i].position.x);
      north_m.push_back(track[i].position.y);
      const double change = i > 0 ? std::abs(track[i].value - track[i - 1].value) : 0;
      if (change > 0) changes.push_back(change);
    }
  }
  count = values.size();
  median = quantile(values, 0.5);
  for (double& value : values) value = std::abs(value - median);
  spread = 1.48 * quantile(std::move(values), 0.5);
  resolution = changes.empty() ? 0 : std::ranges::min(changes);
  // A low quantile, since every spike spoils two changes.
  step = 2.2 * quantile(std::move(changes), 0.35);

  const Point middle{quantile(east_m, 0.5), quantile(north_m, 0.5)};
  std::vector<double> distances_m(count);
  for (std::size_t i = 0; i < count; ++i)
    distances_m[i] = distance_m({east_m[i], north_m[i]}, middle);
  radius_m = quantile(std::move(distances_m), 0.5);
}

double RobustScales::usual_gap(double apart_m) const {
  const double reach = apart_m > 0 ? apart_m / std::max(radius_m, 1e-9) : 0;
  const double few_readings = 1 + 4 / std::max(1.0, static_cast<double>(count));
  return few_readings * std::max(step, spread * std::max(std::min(1.0, 2 * reach), reach / 2));
}

}  // namespace screening

std::vector<ReadingFlag> screen_readings(std::span<const Sample> samples, std::size_t parameter) {
  constexpr double kAbsurd = 1e30;  // Loggers write the largest float for "no reading".
  std::vector<ReadingFlag> flags(samples.size(), ReadingFlag::kGood);
  std::vector<screening::Track> tracks;
  std::map<std::string_view, std::size_t> track_of;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    const double value = parameter < sample.values.size() ? sample.values[parameter] : NAN;
    if (std::abs(value) > kAbsurd) flags[i] = ReadingFlag::kSpike;
    if (flags[i] != ReadingFlag::kGood ||
        !std::isfinite(value + dot(sample.position, sample.position) + sample.time_s)) {
      continue;
    }
    const auto [entry, is_new] = track_of.try_emplace(sample.source, tracks.size());
    if (is_new) tracks.emplace_back();
    tracks[entry->second].push_back({sample.position, sample.time_s, value, i});
  }

  screening::RobustScales scales(tracks);
  const auto set_aside = [&](const std::vector<std::size_t>& faulty, ReadingFlag flag) {
    if (faulty.empty()) return;
    for (const std::size_t sample : faulty) flags[sample] = flag;
    for (screening::Track& track : tracks) {
      std::erase_if(track, [&](const auto& reading) { return flags[reading.sample] == flag; });
    }
    scales = screening::RobustScales(tracks);
  };
  set_aside(screening::find_stuck(tracks, scales), ReadingFlag::kStuck);
  set_aside(screening::find_spikes(tracks, scales), ReadingFlag::kSpike);
  set_aside(screening::find_drift(tracks), ReadingFlag::kDrift);
  const screening::FaultyEpisodes episodes = screening::find_episodes(tracks, scales);
  for (const std::size_t sample : episodes.spikes) flags[sample] = ReadingFlag::kSpike;
  for (const std::size_t sample : episodes.drifted) flags[sample] = ReadingFlag::kDrift;
  for (const std::size_t sample : episodes.stuck) flags[sample] = ReadingFlag::kStuck;
  return flags;
}

}  // namespace flotilla
