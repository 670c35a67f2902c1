#include "actors/boat/reporting/uplink.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/wire/brief_heartbeat.hpp"

namespace flotilla {
namespace {

constexpr double kLongestBurstS = 3;
/// An answer that takes longer than this has waited behind several boats' bursts.
constexpr double kCongestedS = 4 * kLongestBurstS;

}  // namespace

Uplink::Uplink(const Scenario& scenario)
    : reach_(radio_reach(scenario)), is_rate_limited_(scenario.mission.radio().has_rate_bps()) {
  constexpr double kEntryBits = 8 * 60;
  constexpr double kFewestEntries = 4;
  if (!is_rate_limited_) return;
  window_entries_ = max_entries_ = static_cast<int>(
      std::clamp<double>(scenario.mission.radio().rate_bps() * kLongestBurstS / kEntryBits,
                         kFewestEntries, max_entries_));
}

void Uplink::note_answer(double round_trip_s) {
  is_answered_ = true;
  is_congested_ = is_rate_limited_ && round_trip_s > kCongestedS;
}

void Uplink::note_delivery(double now_s) {
  if (!is_congested_) hasten(now_s);
}

void Uplink::note_sample(double now_s) {
  if (!is_rate_limited_) hasten(now_s);
}

bool Uplink::is_due(const pb::Report& latest, double now_s) const {
  const auto urgent = [](const pb::Report& report) {
    return std::tuple<bool, bool, bool, int, std::uint64_t, const std::string&>(
        report.phase() == pb::Report::HOME, report.exhausted(), report.recharging(),
        report.battery_swaps(), report.zones_version(), report.trouble());
  };
  const auto progress = [](const pb::Report& report) {
    return std::tuple(report.revision(), report.task_done());
  };
  if (now_s >= due_s_) return true;
  if (!reaches(from_message(reported_.position()))) return reaches(from_message(latest.position()));
  if (urgent(latest) != urgent(reported_)) return true;
  if (is_rate_limited_) return latest.task_done() && progress(latest) != progress(reported_);
  return progress(latest) != progress(reported_) || latest.phase() != reported_.phase();
}

void Uplink::send(pb::Envelope heartbeat, const Journal& journal, double period_s,
                  Effects& effects) {
  pb::Heartbeat& beat = *heartbeat.mutable_heartbeat();
  reported_ = beat.report();
  due_s_ = beat.sent_s() + period_s;
  const bool was_answered = std::exchange(is_answered_, false);
  const bool is_probe = !was_answered && !reaches(from_message(reported_.position()));
  if (is_rate_limited_ && !is_probe) {
    window_entries_ =
        std::clamp(was_answered && !is_congested_ ? 2 * window_entries_ : window_entries_ / 2, 1,
                   max_entries_);
  }
  journal.describe(beat, is_probe ? 0 : window_entries_);
  if (is_rate_limited_ && was_answered) abbreviate(beat);
  effects.send(std::move(heartbeat));
}

}  // namespace flotilla
