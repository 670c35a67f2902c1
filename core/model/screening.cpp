#include "core/model/screening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/model/screening/calibration.hpp"
#include "core/model/screening/patches.hpp"
#include "core/model/screening/tracks.hpp"

namespace flotilla {
namespace {

using screening::RobustScales;
using screening::Track;

/// Loggers write the largest float for "no reading".
constexpr double kMaxPlausible = 1e30;
/// A sensor with this many spikes is faulty, and they need no second look.
constexpr std::ptrdiff_t kMinSpikesOfFaultySensor = 3;
constexpr double kGrowthBetweenCalibrations = 1.5;

/// The tracks of the readings that have no flag so far.
class Sieve {
 public:
  /// The field's spread is taken to be at least `min_spread`.
  Sieve(std::vector<Track> tracks, std::vector<ReadingFlag> flags, double min_spread = 0)
      : all_(tracks),
        tracks_(std::move(tracks)),
        min_spread_(min_spread),
        scales_(measure()),
        flags_(std::move(flags)) {}

  [[nodiscard]] const std::vector<Track>& tracks() const { return tracks_; }
  [[nodiscard]] const RobustScales& scales() const { return scales_; }
  [[nodiscard]] const std::vector<ReadingFlag>& flags() const { return flags_; }
  [[nodiscard]] const std::vector<std::size_t>& unconfirmed() const { return unconfirmed_; }

  /// Returns whether there were any.
  bool flag(const std::vector<std::size_t>& samples, ReadingFlag flag) {
    if (samples.empty()) return false;
    for (const std::size_t sample : samples) flags_[sample] = flag;
    for (Track& track : tracks_)
      std::erase_if(track, [&](const auto& reading) { return flags_[reading.sample] == flag; });
    scales_ = measure();
    return true;
  }

  /// Spikes of several sensors can bear each other out, so those left are looked at again.
  void flag_spikes(bool field_changes) {
    flag_misfits(screening::find_spike_trains(tracks_, scales_, field_changes), field_changes);
    if (flag_outliers(field_changes) && flag_recurrences()) {
      flag_outliers(field_changes);
      flag_recurrences();
    }
  }

  /// Flags spikes that a fit of the field has found. A return visit outweighs the fit.
  bool flag_misfits(std::vector<std::size_t> samples, bool field_changes) {
    if (samples.empty()) return false;
    const screening::Spikes spikes = screening::find_spikes(tracks_, scales_, field_changes);
    for (const std::size_t sample : spikes.borne_out) std::erase(samples, sample);
    return flag(samples, ReadingFlag::kSpike);
  }

  bool flag_recurrences() {
    return flag(screening::find_recurring_spikes(all_, flags_, scales_), ReadingFlag::kSpike);
  }

 private:
  bool flag_outliers(bool field_changes) {
    screening::Spikes spikes = screening::find_spikes(tracks_, scales_, field_changes);
    unconfirmed_ = std::move(spikes.unconfirmed);
    return flag(spikes.samples, ReadingFlag::kSpike);
  }

  [[nodiscard]] RobustScales measure() const {
    RobustScales scales(tracks_);
    scales.spread = std::max(scales.spread, min_spread_);
    return scales;
  }

  std::vector<Track> all_;
  std::vector<Track> tracks_;
  double min_spread_;
  RobustScales scales_;
  std::vector<ReadingFlag> flags_;
  std::vector<std::size_t> unconfirmed_;
};

/// Fills in the values, and flags those that are absurd.
std::vector<Track> tracks_of(std::span<const Sample> samples, std::size_t parameter,
                             const ScreeningOptions& options, std::vector<std::string>& sources,
                             Screening& result) {
  const bool is_screened = options.enabled && options.traits.period == 0;
  const double limit = options.traits.detection_limit;
  std::vector<Track> tracks;
  std::map<std::string_view, std::size_t> track_of;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    const double value = parameter < sample.values.size() ? sample.values[parameter] : NAN;
    result.values.push_back(value);
    result.flags.push_back(std::abs(value) > kMaxPlausible ? ReadingFlag::kSpike
                                                           : ReadingFlag::kGood);
    if (!is_screened || result.flags[i] != ReadingFlag::kGood || (limit > 0 && value < limit) ||
        !std::isfinite(value + dot(sample.position, sample.position) + sample.time_s)) {
      continue;
    }
    const auto [entry, is_new] = track_of.try_emplace(sample.source, tracks.size());
    if (is_new) {
      tracks.emplace_back();
      sources.push_back(sample.source);
    }
    tracks[entry->second].push_back({sample.position, sample.time_s, value, i});
  }
  return tracks;
}

bool keeps_spiking(const Track& track, std::span<const ReadingFlag> flags) {
  const auto is_spike = [&](const auto& at) { return flags[at.sample] == ReadingFlag::kSpike; };
  return std::ranges::count_if(track, is_spike) >= kMinSpikesOfFaultySensor;
}

/// For each track, whether its sensor keeps spiking or has needed more than its lag corrected.
std::vector<bool> known_faulty(std::span<const Track> tracks, std::span<const std::string> sources,
                               std::span<const ReadingFlag> flags,
                               const SensorCalibration& calibration) {
  std::vector<bool> faulty(tracks.size());
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    faulty[t] = keeps_spiking(tracks[t], flags) ||
                std::ranges::any_of(calibration.errors, [&](const SensorError& error) {
                  return error.source == sources[t] && error.kind != SensorError::Kind::kLag;
                });
  }
  return faulty;
}

std::vector<std::size_t> lone_surprises(std::span<const Track> tracks,
                                        std::span<const ReadingFlag> flags) {
  std::vector<std::size_t> lone;
  for (const Track& track : tracks) {
    if (keeps_spiking(track, flags)) continue;
    for (const screening::Reading& reading : track) {
      if (flags[reading.sample] == ReadingFlag::kSpike) lone.push_back(reading.sample);
    }
  }
  return lone;
}

}  // namespace

std::string_view flag_name(ReadingFlag flag) {
  constexpr std::string_view kNames[] = {"", "stuck", "spike", "drift"};
  return kNames[static_cast<std::size_t>(flag)];
}

std::string_view SensorError::kind_name() const {
  constexpr std::string_view kNames[] = {"offset", "drift", "lag"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string SensorError::text() const {
  if (kind == Kind::kLag) return fmt::format("lags by {:.3g} s", lag_s);
  if (kind == Kind::kDrift) return fmt::format("drifts by {:+.3g} an hour", 3600 * rate_per_s);
  return fmt::format("reads {:.3g} {}", std::abs(offset), offset > 0 ? "high" : "low");
}

Screening screen_readings(std::span<const Sample> samples, std::size_t parameter,
                          const ScreeningOptions& options, const SensorCalibration* earlier) {
  Screening result;
  std::vector<std::string> sources;
  std::vector<Track> tracks = tracks_of(samples, parameter, options, sources, result);
  Sieve sieve(std::move(tracks), result.flags);
  sieve.flag(screening::find_stuck(sieve.tracks(), sieve.scales()), ReadingFlag::kStuck);
  tracks = sieve.tracks();
  result.flags = sieve.flags();
  const std::size_t count = sieve.scales().count;
  sieve.flag_spikes(options.field_changes);

  if (earlier != nullptr && count < kGrowthBetweenCalibrations * earlier->readings) {
    result.calibration = *earlier;
  } else {
    result.calibration = screening::calibrate(sieve.tracks(), sources, options);
    result.calibration.readings = count;
  }
  if (!result.calibration.errors.empty()) {  // What seemed a spike may have been part of an error.
    screening::correct(result.calibration.errors, sources, sieve.flags(), tracks);
    // A reading must stand out by more than the corrections may be wrong.
    sieve = Sieve(tracks, result.flags, result.calibration.correction_sd);
    sieve.flag_spikes(options.field_changes);
  }
  const screening::FaultyEpisodes episodes = screening::find_episodes(
      sieve.tracks(), sieve.scales(),
      known_faulty(tracks, sources, sieve.flags(), result.calibration), options.field_changes);
  if (options.has_times) {
    result.calibration.doubt_sd = episodes.doubt_sd;
    sieve.flag(episodes.drifted, ReadingFlag::kDrift);
  }
  if (sieve.flag_misfits(episodes.spikes, options.field_changes)) sieve.flag_recurrences();
  sieve.flag(episodes.stuck, ReadingFlag::kStuck);

  result.flags = sieve.flags();
  for (const std::size_t sample : screening::find_patches(tracks, result.flags))
    result.flags[sample] = ReadingFlag::kGood;
  result.lone_surprises = lone_surprises(tracks, result.flags);
  if (!options.flags_lone_surprises) {
    for (const std::size_t sample : result.lone_surprises)
      result.flags[sample] = ReadingFlag::kGood;
  }
  for (const std::size_t sample : sieve.unconfirmed()) {
    if (sieve.flags()[sample] == ReadingFlag::kGood) result.lone_surprises.push_back(sample);
  }
  for (const Track& track : tracks) {
    for (const screening::Reading& reading : track) result.values[reading.sample] = reading.value;
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (result.flags[i] != ReadingFlag::kGood) result.values[i] = NAN;
  }
  return result;
}

}  // namespace flotilla
