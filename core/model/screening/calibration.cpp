#include "core/model/screening/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/model/screening/bias_check.hpp"
#include "core/model/screening/lag.hpp"

namespace flotilla::screening {
namespace {

using gp::Family;
using gp::Index;
using Kind = SensorError::Kind;

constexpr std::size_t kMinReadingsToCalibrate = 16;
/// The cost grows as the cube of the readings, so a large fleet is taken in groups of neighbours,
/// and each group's tracks are thinned.
constexpr std::size_t kMaxGroupTracks = 8;
constexpr std::size_t kMaxGroupReadings = 160;
/// A search is not worth making under a kernel that starts this far behind the best one so far.
constexpr double kMaxHandicapNatsPerReading = 3;

/// The ratio within which two estimates of a lag must agree.
constexpr double kMaxLagDisagreement = 2;

/// From rough fields to smooth ones.
std::vector<gp::Kernel> steady_kernels(double radius_m) {
  return {reference_kernel(Family::kMatern12, radius_m, 0.1),
          reference_kernel(Family::kMatern12, 2 * radius_m, 1e-3),
          reference_kernel(Family::kMatern32, 1.2 * radius_m, 1e-3),
          reference_kernel(Family::kRationalQuadratic, radius_m / 2, 1e-4),
          reference_kernel(Family::kRationalQuadratic, radius_m, 5e-5)};
}

/// Halves the fleet across its longer side until each group is small enough.
void split_into_groups(std::span<const Track> tracks, std::span<std::size_t> members,
                       std::vector<std::vector<std::size_t>>& groups) {
  std::size_t readings = 0;
  for (const std::size_t track : members) readings += tracks[track].size();
  if (members.size() <= kMaxGroupTracks || readings <= kMaxGroupReadings) {
    std::ranges::sort(members);
    groups.emplace_back(members.begin(), members.end());
    return;
  }
  const auto middle = [&](std::size_t track) {
    return tracks[track][tracks[track].size() / 2].position;
  };
  const auto extent_m = [&](double Point::* axis) {
    const auto [low, high] =
        std::ranges::minmax(members, {}, [&](std::size_t track) { return middle(track).*axis; });
    return middle(high).*axis - middle(low).*axis;
  };
  const auto axis = extent_m(&Point::x) > extent_m(&Point::y) ? &Point::x : &Point::y;
  std::ranges::stable_sort(members, {}, [&](std::size_t track) { return middle(track).*axis; });
  split_into_groups(tracks, members.first(members.size() / 2), groups);
  split_into_groups(tracks, members.subspan(members.size() / 2), groups);
}

/// For each track, evenly spaced places in it. Short tracks are kept whole. `staggered` gives
/// those halfway between.
std::vector<std::vector<std::size_t>> thinned_places(std::span<const Track> tracks,
                                                     bool staggered) {
  const auto total = [&](std::size_t each) {
    std::size_t sum = 0;
    for (const Track& track : tracks) sum += std::min(each, track.size());
    return sum;
  };
  std::size_t each = kMaxGroupReadings;
  while (each > 2 && total(each) > kMaxGroupReadings) --each;
  std::vector<std::vector<std::size_t>> places;
  for (const Track& track : tracks) {
    std::vector<std::size_t>& some = places.emplace_back(std::min(each, track.size()));
    const std::size_t back = staggered && !some.empty() ? (track.size() / some.size()) / 2 : 0;
    for (std::size_t i = 1; i < some.size(); ++i)
      some[i] = i * (track.size() - 1) / (some.size() - 1) - back;
  }
  return places;
}

/// Calibrates a few neighbouring sensors against each other.
class Group {
 public:
  Group(std::vector<Track> tracks, std::vector<std::string> sources,
        const ScreeningOptions& options)
      : tracks_(std::move(tracks)),
        sources_(std::move(sources)),
        options_(options),
        places_(thinned_places(tracks_, false)),
        scales_(thinned(places_)) {}

  /// Returns the sum, over the readings, of the variance that the corrections leave.
  double find_errors(SensorCalibration& calibration) {
    std::vector<SensorError>& errors = calibration.errors;
    if (scales_.count < kMinReadingsToCalibrate || scales_.spread == 0 || scales_.radius_m == 0)
      return 0;
    PooledReadings pooled(thinned(places_), scales_);
    std::vector<ReferenceField> fields = steady_fields(pooled);
    if (options_.has_times && remove_lags(fields, errors)) {
      pooled = PooledReadings(thinned(places_), scales_);
      for (ReferenceField& field : fields) field.set_values(pooled.readings.values);
    }
    const BiasFit fit = best_fit(fields, pooled);
    for (std::size_t t = 0; t < tracks_.size(); ++t) {
      const auto is_own = [&](const Bias& bias) { return bias.track == t && !bias.is_shared; };
      if (std::ranges::any_of(fit.biases, is_own)) calibration.suspects.push_back(sources_[t]);
    }
    std::vector<Bias> biases =
        credible_biases(fit, pooled, scales_.radius_m, options_.water, options_.field_changes);
    if (biases.empty()) return 0;

    double variance = centre_offsets(biases) * scales_.count;
    std::vector<bool> drifts(tracks_.size());
    for (const Bias& bias : biases) drifts[bias.track] = drifts[bias.track] || bias.drifts;
    const bool all_drift = std::ranges::count(drifts, false) == 0;
    for (const Bias& bias : biases) {
      errors.push_back(as_error(bias, pooled));
      // An error that every sensor shares may as well be a change in the water.
      const auto times_s = pooled.readings.inputs.row(2).segment(bias.first, bias.count);
      const double last = bias.offset + bias.rate_per_s * (times_s.maxCoeff() - times_s[0]);
      const bool may_be_the_water = bias.is_shared || (all_drift && bias.drifts);
      variance += (bias.variance + (may_be_the_water ? last * last / 3 : 0)) * bias.count;
    }
    std::size_t readings = 0;
    for (const Track& track : tracks_) readings += track.size();
    return variance * scales_.spread * scales_.spread * readings / scales_.count;
  }

 private:
  [[nodiscard]] std::vector<Track> thinned(std::span<const std::vector<std::size_t>> places) const {
    std::vector<Track> some(tracks_.size());
    for (std::size_t t = 0; t < tracks_.size(); ++t) {
      for (const std::size_t place : places[t]) some[t].push_back(tracks_[t][place]);
    }
    return some;
  }

  [[nodiscard]] std::vector<ReferenceField> steady_fields(const PooledReadings& pooled) const {
    std::vector<ReferenceField> fields;
    for (const gp::Kernel& kernel : steady_kernels(scales_.radius_m))
      fields.emplace_back(kernel, pooled.readings);
    return fields;
  }

  bool remove_lags(std::span<const ReferenceField> fields, std::vector<SensorError>& errors) {
    const std::size_t before = errors.size();
    const std::vector<Lag> lags = find_lags(tracks_, places_, scales_, fields);
    if (std::ranges::count(lags, 0.0, &Lag::seconds) == std::ssize(lags)) return false;
    // On a rough field, some shift suits the chosen readings by chance. Others must bear it out.
    const auto others = thinned_places(tracks_, true);
    const std::vector<Lag> again = find_lags(
        tracks_, others, scales_, steady_fields(PooledReadings(thinned(others), scales_)));
    for (std::size_t t = 0; t < lags.size(); ++t) {
      const auto [shorter_s, longer_s] = std::minmax(lags[t].seconds, again[t].seconds);
      if (shorter_s == 0 || longer_s > kMaxLagDisagreement * shorter_s) continue;
      tracks_[t] = without_lag(tracks_[t], lags[t]);
      errors.push_back({.kind = Kind::kLag,
                        .source = sources_[t],
                        .lag_s = lags[t].seconds,
                        .is_delay = lags[t].is_delay});
    }
    return errors.size() > before;
  }

  [[nodiscard]] BiasFit best_fit(std::span<const ReferenceField> fields,
                                 const PooledReadings& pooled) const {
    // One sensor cannot tell its own drift from a change that is known to be going on.
    const bool changes = options_.has_times && !(options_.field_changes && tracks_.size() == 1);
    if (!changes && tracks_.size() == 1) return {};
    const BiasScope scope = !changes                 ? BiasScope::kWholeTracks
                            : options_.field_changes ? BiasScope::kStretches
                                                     : BiasScope::kFleet;
    BiasFit best;
    // One wild reading sets a smooth kernel far back, so a start is set against a start.
    double best_start = -HUGE_VAL;
    const auto search = [&](const ReferenceField& field) {
      if (field.log_evidence() < best_start - kMaxHandicapNatsPerReading * scales_.count) return;
      BiasFit fit = search_biases(field, pooled, scope);
      if (!(fit.log_evidence > best.log_evidence)) return;
      best = std::move(fit);
      best_start = field.log_evidence();
    };
    for (const ReferenceField& field : fields) search(field);

    // No sensor is blamed for what a field that changes explains better.
    const double span_s = duration_s(pooled.readings);
    if (!changes || tracks_.size() == 1 || span_s == 0) return best;
    if (best.biases.empty() && !options_.field_changes) return best;
    for (const gp::Kernel& kernel : changing_kernels(scales_.radius_m, span_s))
      search(ReferenceField(kernel, pooled.readings));
    return best;
  }

  /// Only differences between sensors show, so the middle sensor is taken to be right. Between two
  /// middle ones that differ the truth could be either; this returns the variance of that.
  double centre_offsets(std::vector<Bias>& biases) const {
    std::vector<double> offsets(tracks_.size());
    const auto is_whole = [&](const Bias& bias) {
      return !bias.drifts && bias.count == std::ssize(places_[bias.track]);
    };
    for (const Bias& bias : biases) offsets[bias.track] += is_whole(bias) ? bias.offset : 0;
    std::vector<double> sorted = offsets;
    std::ranges::sort(sorted);
    const double low = sorted[(sorted.size() - 1) / 2];
    const double high = sorted[sorted.size() / 2];
    if (low == 0 && high == 0) return 0;
    std::erase_if(biases, is_whole);
    Index first = 0;
    for (std::size_t t = 0; t < tracks_.size(); first += std::ssize(places_[t++])) {
      const double offset = offsets[t] - (low + high) / 2;
      if (offset != 0) biases.push_back({{first, std::ssize(places_[t])}, t, false, offset});
    }
    return std::pow((high - low) / 2, 2);
  }

  /// The time of the reading, after thinned place `after`, at which the track leaps most in the
  /// direction of `leap`.
  [[nodiscard]] double leap_time_s(std::size_t t, std::size_t after, double leap) const {
    const Track& track = tracks_[t];
    const auto rise = [&](std::size_t i) { return leap * (track[i].value - track[i - 1].value); };
    std::size_t best = places_[t][after] + 1;
    for (std::size_t i = best; i <= places_[t][after + 1]; ++i)
      best = rise(i) > rise(best) ? i : best;
    return track[best].time_s;
  }

  [[nodiscard]] SensorError as_error(const Bias& bias, const PooledReadings& pooled) const {
    const std::size_t t = bias.track;
    const std::size_t first = bias.first - pooled.starts[t];
    const std::size_t last = first + bias.count - 1;
    const auto time_s = [&](std::size_t place) { return tracks_[t][places_[t][place]].time_s; };
    SensorError error{.kind = bias.drifts ? Kind::kDrift : Kind::kOffset,
                      .source = sources_[t],
                      .offset = scales_.spread * bias.offset,
                      .rate_per_s = scales_.spread * bias.rate_per_s};
    if (last + 1 < places_[t].size()) {
      const double height = bias.offset + bias.rate_per_s * (time_s(last) - time_s(first));
      error.until_s = leap_time_s(t, last, -height);
    }
    if (!bias.drifts) {
      if (first > 0) error.from_s = leap_time_s(t, first - 1, bias.offset);
      return error;
    }
    // A drift began where its line leaves zero, if that is since the reading before.
    const double zero_s = time_s(first) - bias.offset / bias.rate_per_s;
    error.from_s = first == 0                   ? time_s(0)
                   : zero_s > time_s(first - 1) ? std::min(zero_s, time_s(first))
                                                : leap_time_s(t, first - 1, bias.offset);
    error.offset += error.rate_per_s * (error.from_s - time_s(first));
    return error;
  }

  std::vector<Track> tracks_;
  std::vector<std::string> sources_;
  const ScreeningOptions& options_;
  std::vector<std::vector<std::size_t>> places_;
  RobustScales scales_;  ///< Of the thinned tracks.
};

}  // namespace

SensorCalibration calibrate(std::span<const Track> tracks, std::span<const std::string> sources,
                            const ScreeningOptions& options) {
  std::vector<std::size_t> members(tracks.size());
  std::iota(members.begin(), members.end(), 0);
  std::erase_if(members, [&](std::size_t track) { return tracks[track].empty(); });
  std::vector<std::vector<std::size_t>> groups;
  split_into_groups(tracks, members, groups);

  SensorCalibration calibration;
  double variance = 0;
  for (const std::vector<std::size_t>& group : groups) {
    std::vector<Track> own;
    std::vector<std::string> names;
    for (const std::size_t track : group) {
      own.push_back(tracks[track]);
      names.push_back(sources[track]);
      calibration.readings += tracks[track].size();
    }
    variance += Group(std::move(own), std::move(names), options).find_errors(calibration);
  }
  if (variance > 0) calibration.correction_sd = std::sqrt(variance / calibration.readings);
  return calibration;
}

void correct(std::span<const SensorError> errors, std::span<const std::string> sources,
             std::span<const ReadingFlag> flags, std::span<Track> tracks) {
  for (const SensorError& error : errors) {
    const auto source = std::ranges::find(sources, error.source);
    if (source == sources.end()) continue;
    Track& track = tracks[source - sources.begin()];
    if (error.kind == Kind::kLag) {
      const auto has_flag = [&](const Reading& at) {
        return flags[at.sample] != ReadingFlag::kGood;
      };
      Track sound = track;
      std::erase_if(sound, has_flag);
      sound = without_lag(sound, {error.lag_s, error.is_delay});
      auto next = sound.begin();
      for (Reading& reading : track) reading = has_flag(reading) ? reading : *next++;
      continue;
    }
    for (Reading& reading : track) {
      if (reading.time_s < error.from_s || reading.time_s >= error.until_s) continue;
      reading.value -= error.offset;
      if (error.kind == Kind::kDrift)
        reading.value -= error.rate_per_s * (reading.time_s - error.from_s);
    }
  }
}

}  // namespace flotilla::screening
