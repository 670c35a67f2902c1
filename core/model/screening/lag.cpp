#include "core/model/screening/lag.hpp"

#include <algorithm>
#include <cmath>

#include "core/quantile.hpp"

namespace flotilla::screening {
namespace {

/// A sensor settles between readings that are further apart than this.
constexpr double kMaxPeriodS = 60;
constexpr double kMaxLagS = 150;
constexpr std::size_t kMinReadingsForLag = 20;
/// Of the lag to the length of its track.
constexpr double kMaxLagShare = 0.1;
/// In robust deviations. A shift brings other readings in, and a few wild ones must not decide.
constexpr double kMaxStandardValue = 3;
constexpr double kLagStepRatio = 1.25;
// What a lag costs in log probability, for the fleet or for one sensor of its own.
constexpr double kPenaltyNats = 10;
constexpr double kPenaltyNatsPerReading = 0.15;

/// The usual time between readings, or 0 if the track was not logged under way.
double period_s(const Track& track) {
  constexpr std::size_t kSample = 256;
  if (track.size() < kMinReadingsForLag) return 0;
  // Over a few readings at a time, since a clock may tick more slowly than the logger.
  const std::size_t span = std::min<std::size_t>(10, track.size() / kMinReadingsForLag);
  std::vector<double> periods_s;
  for (std::size_t i = span; i < track.size(); i += 1 + track.size() / kSample)
    periods_s.push_back((track[i].time_s - track[i - span].time_s) / static_cast<double>(span));
  const double usual_s = median(std::move(periods_s));
  return usual_s > 0 && usual_s <= kMaxPeriodS ? usual_s : 0;
}

/// It shifts by whole readings. Interpolating would smooth the noise, and so favour any lag at all.
double unlagged(const Track& track, std::size_t place, Lag lag, double period_s) {
  if (period_s == 0 || lag.seconds == 0) return track[place].value;
  const double periods = lag.seconds / period_s;
  if (lag.is_delay)
    return track[std::min<std::size_t>(place + std::lround(periods), track.size() - 1)].value;
  // A first-order sensor reads y with y + lag dy/dt = the true value.
  const std::size_t reach = std::max(1L, std::lround(periods / 2));
  const std::size_t before = place - std::min(place, reach);
  const std::size_t after = std::min(place + reach, track.size() - 1);
  return track[place].value +
         periods * (track[after].value - track[before].value) / static_cast<double>(after - before);
}

}  // namespace

Track without_lag(const Track& track, Lag lag) {
  const double usual_s = period_s(track);
  Track result = track;
  for (std::size_t i = 0; i < track.size(); ++i) result[i].value = unlagged(track, i, lag, usual_s);
  return result;
}

std::vector<Lag> find_lags(std::span<const Track> tracks,
                           std::span<const std::vector<std::size_t>> places,
                           const RobustScales& scales, std::span<const ReferenceField> fields) {
  std::vector<Lag> lags(tracks.size());
  std::vector<double> periods_s;
  double shortest_s = HUGE_VAL;
  double longest_s = 0;
  for (const Track& track : tracks) {
    const double usual_s = periods_s.emplace_back(period_s(track));
    if (usual_s > 0) shortest_s = std::min(shortest_s, usual_s);
    longest_s = std::max(longest_s, std::min(kMaxLagS, kMaxLagShare * usual_s * track.size()));
  }
  std::vector<Lag> tried{{}};
  for (long periods = 1; periods * shortest_s <= longest_s;
       periods = std::max(periods + 1, std::lround(periods * kLagStepRatio))) {
    tried.insert(tried.end(), {{periods * shortest_s, true}, {periods * shortest_s, false}});
  }
  if (tried.size() == 1) return lags;

  std::vector<ReferenceField> judges(fields.begin(), fields.end());
  gp::Row values(scales.count);
  const auto evidence = [&](const std::vector<Lag>& trial) {
    gp::Index next = 0;
    for (std::size_t t = 0; t < tracks.size(); ++t) {
      for (const std::size_t place : places[t]) {
        const double value = unlagged(tracks[t], place, trial[t], periods_s[t]);
        values[next++] = std::clamp((value - scales.median) / scales.spread, -kMaxStandardValue,
                                    kMaxStandardValue);
      }
    }
    for (ReferenceField& judge : judges) judge.set_values(values);
    return std::ranges::max_element(judges, {}, &ReferenceField::log_evidence)->log_evidence();
  };
  // Tries each lag on the tracks from `first` to `end`, and keeps one that is worth its penalty.
  const auto improve = [&](std::size_t first, std::size_t end) {
    const double share = static_cast<double>(end - first) / static_cast<double>(tracks.size());
    double best = evidence(lags) + kPenaltyNats + kPenaltyNatsPerReading * share * scales.count;
    std::vector<Lag> trial = lags;
    for (const Lag lag : tried) {
      for (std::size_t t = first; t < end; ++t) trial[t] = periods_s[t] > 0 ? lag : Lag{};
      const double value = evidence(trial);
      if (!(value > best)) continue;
      best = value;
      lags = trial;
    }
  };
  improve(0, tracks.size());
  if (tracks.size() > 1) {
    evidence(lags);
    judges = {*std::ranges::max_element(judges, {}, &ReferenceField::log_evidence)};
    for (std::size_t t = 0; t < tracks.size(); ++t) improve(t, t + 1);
  }
  // A fit that runs to the end of the range is of something else, such as a sonde warming up.
  for (Lag& lag : lags) lag = lag.seconds < tried.back().seconds ? lag : Lag{};
  return lags;
}

}  // namespace flotilla::screening
