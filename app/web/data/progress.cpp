#include "app/web/data/progress.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/mission/mission_settings.hpp"

namespace flotilla::web {
namespace {

using Limit = Progress::Limit;
using State = pb::BoatState;

/// A larger fleet's ways home are taken as straight, since routing them all would be slow.
constexpr int kMaxRoutedBoats = 50;
constexpr double kUsualTurnDeg = 60;

/// What one boat has still to do on its present battery.
struct Leg {
  double way_m = 0;
  double s_per_m = 0;
  double home_m = 0;
  bool is_working = false;
  /// The sortie that it may set out on afterwards; none if it is called in.
  std::optional<unsigned> next_sortie = {};

  [[nodiscard]] double time_s() const { return way_m * s_per_m; }
};

class Estimate {
 public:
  Estimate(const pb::Status& status, const Scenario& scenario)
      : status_(status), scenario_(scenario), mission_(scenario.mission) {
    for (const pb::Status::Boat& boat : status.boats()) sailed_m_ += boat.report().travelled_m();
    stops_per_m_ = sailed_m_ > 0 ? static_cast<double>(status.stops()) / sailed_m_ : 0;
    std::set<std::string> stations;
    for (const pb::BoatSettings& listed : mission_.boats()) {
      if (is_station(listed)) stations.insert(listed.name());
    }
    for (const pb::Status::Boat& boat : status.boats()) {
      if (!stations.contains(boat.name())) add(boat);
    }
  }

  [[nodiscard]] Progress progress() const {
    const auto [sorties_m, last_s] = further_sorties();
    const bool has_work = sorties_m > 0 || std::ranges::any_of(legs_, &Leg::is_working);
    Progress progress{.left_s = last_s, .limit = has_work ? Limit::kRange : Limit::kReturn};
    double return_s = 0;
    for (const Leg& leg : legs_) return_s = std::max(return_s, leg.home_m * leg.s_per_m);
    const auto limit_to = [&](double left_s, Limit limit) {
      left_s = std::max(left_s, return_s);
      if (has_work && left_s < progress.left_s) progress = {.left_s = left_s, .limit = limit};
    };
    if (mission_.has_duration_s())
      limit_to(mission_.duration_s() - status_.time_s(), Limit::kDuration);
    if (mission_.has_max_samples()) limit_to(last_stop_s() + return_s, Limit::kSamples);

    double ahead_m = idle_range_m_ + (last_s > 0 ? sorties_m * progress.left_s / last_s : 0);
    for (const Leg& leg : legs_) ahead_m += std::min(leg.way_m, progress.left_s / leg.s_per_m);
    progress.share = sailed_m_ > 0 ? sailed_m_ / (sailed_m_ + ahead_m) : 0;
    return progress;
  }

 private:
  void add(const pb::Status::Boat& boat) {
    const pb::Report& report = boat.report();
    const State::Kind state = boat.state();
    if (state == State::LOST || state == State::STRANDED) return;
    const bool is_ending = status_.stage() == pb::FINISHING || status_.stage() == pb::FINISHED;
    const bool is_called_in = is_ending || boat.recalled() || state == State::DROPPED;
    const bool is_home = report.phase() == pb::Report::HOME;
    const bool must_return = is_called_in || mission_.fleet().must_return();
    Leg leg{.s_per_m = 1 / report.speed_mps(),
            .home_m = must_return && !is_home ? way_home_m(boat) : 0,
            .is_working = !is_called_in && !is_home && state != State::RETURNING};
    leg.way_m = leg.is_working ? std::max(report.range_left_m(), leg.home_m) : leg.home_m;
    if (leg.is_working) leg.s_per_m += stop_s_per_m();
    if (!is_called_in && (!is_home || report.recharging()))
      leg.next_sortie = report.battery_swaps() + 1;
    // A recalled boat may be sent out again, so the range that it has left is not work done.
    if (boat.recalled() && !is_ending && !report.exhausted())
      idle_range_m_ += std::max(report.range_left_m() - leg.way_m, 0.0);
    legs_.push_back(leg);
  }

  [[nodiscard]] double stop_s_per_m() const {
    const pb::FleetSettings& fleet = mission_.fleet();
    return stops_per_m_ * (fleet.dwell_s() + kUsualTurnDeg / fleet.turn_rate_dps());
  }

  [[nodiscard]] double way_home_m(const pb::Status::Boat& boat) const {
    const Point position = from_message(boat.report().position());
    const Point home = from_message(boat.report().home());
    const double routed_m = status_.boats_size() <= kMaxRoutedBoats
                                ? scenario_.workspace_of(boat.name()).route_length_m(position, home)
                                : INFINITY;
    return std::isfinite(routed_m) ? routed_m : distance_m(position, home);
  }

  /// The time until `max_samples` is reached, at the rate so far.
  [[nodiscard]] double last_stop_s() const {
    double stops_per_s = 0;
    for (const Leg& leg : legs_) stops_per_s += leg.is_working ? stops_per_m_ / leg.s_per_m : 0;
    const double stops_left = mission_.max_samples() - static_cast<double>(status_.stops());
    return stops_per_s > 0 ? std::max(stops_left, 0.0) / stops_per_s : INFINITY;
  }

  /// The distance of the sorties after the present ones, and the time until every boat has landed
  /// for good. Boats that are on the same sortie are taken to land together.
  [[nodiscard]] std::pair<double, double> further_sorties() const {
    struct Wave {
      int boats = 0;
      double landed_s = 0;
    };
    std::map<unsigned, Wave> waves;
    double last_s = 0;
    for (const Leg& leg : legs_) {
      last_s = std::max(last_s, leg.time_s());
      if (!leg.next_sortie) continue;
      Wave& wave = waves[*leg.next_sortie];
      wave = {wave.boats + 1, std::max(wave.landed_s, status_.time_s() + leg.time_s())};
    }
    constexpr unsigned kMaxSorties = 10'000;
    const pb::FleetSettings& fleet = mission_.fleet();
    const double sortie_m = fleet.range_m() * (fleet.must_return() ? 1 - fleet.reserve() : 1);
    double sorties_m = 0;
    for (auto& [first, wave] : waves) {
      for (unsigned next = first; next < first + kMaxSorties; ++next) {
        const std::optional<double> start_s =
            sortie_schedule(mission_).start_s(next, wave.landed_s);
        if (!start_s) break;
        wave.landed_s = *start_s + sortie_m * (1 / fleet.speed_mps() + stop_s_per_m());
        sorties_m += wave.boats * sortie_m;
        last_s = std::max(last_s, wave.landed_s - status_.time_s());
      }
    }
    return {sorties_m, last_s};
  }

  const pb::Status& status_;
  const Scenario& scenario_;
  const pb::Mission& mission_;
  double sailed_m_ = 0;
  double stops_per_m_ = 0;
  double idle_range_m_ = 0;
  std::vector<Leg> legs_;
};

}  // namespace

std::optional<Progress> estimate_progress(const pb::Status& status, const Scenario& scenario) {
  if (status.boats().empty()) return {};
  return Estimate(status, scenario).progress();
}

}  // namespace flotilla::web
