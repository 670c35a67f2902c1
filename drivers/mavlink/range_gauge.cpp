#include "drivers/mavlink/range_gauge.hpp"

namespace flotilla::mavlink {

std::optional<PackEstimate> estimate_pack(double volts) {
  constexpr double kHighestCellV = 4.3;
  constexpr double kFullCellV = 4.1;
  constexpr double kEmptyCellV = 3.4;
  constexpr double kLeastPackV = 6;  // Below it the board is on USB power.
  if (volts < kLeastPackV) return {};
  for (const int cells : {2, 3, 4, 6, 8, 12}) {
    if (volts > cells * kHighestCellV) continue;
    const double share = (volts / cells - kEmptyCellV) / (kFullCellV - kEmptyCellV);
    return PackEstimate{cells, std::clamp(share, 0.0, 1.0)};
  }
  return {};
}

RangeGauge::RangeGauge(Setup setup)
    : setup_(std::move(setup)),
      battery_range_m_(setup_.battery.has_range_m() ? setup_.battery.range_m() : setup_.budget_m),
      budget_left_m_(std::min(full_m(), setup_.resume_at_m.value_or(full_m()))),
      charge_(budget_left_m_ < full_m() ? budget_left_m_ / battery_range_m_ : 1) {}

double RangeGauge::left_m() const {
  return std::max(0.0, std::min(budget_left_m_, charge_ * battery_range_m_));
}

void RangeGauge::update(const Observation& seen) {
  const Observation last = std::exchange(last_, seen).value_or(seen);
  budget_left_m_ -= seen.travelled_m - last.travelled_m;
  const std::optional<double> by_voltage = share_by_voltage(seen.battery);
  if (seen.battery.share) count_charge(*seen.battery.share, seen.at_home);
  judge_start(seen.battery);
  if (by_voltage) smooth_voltage(*by_voltage, seen.now_s - last.now_s);

  constexpr double kFreshShare = 0.9;
  constexpr double kLeastGain = 0.2;
  if (!seen.at_home || seen.armed) return;
  if (!by_voltage && (!seen.battery.share || counter_restarted_afloat_)) return;
  const double reported =
      std::min(seen.battery.share.value_or(1), share_at_rest(seen.battery).value_or(1));
  if (reported < kFreshShare || reported < charge_ + kLeastGain) return;
  charge_ = reported;
  budget_left_m_ = full_m();
  voltage_share_ = by_voltage;
}

/// ArduPilot counts down from 100% at each boot, whatever the battery holds. So after a rise only
/// the further fall is believed.
void RangeGauge::count_charge(double share, bool at_home) {
  constexpr double kLeastRestart = 0.05;
  if (counter_ && share > *counter_ + kLeastRestart) {
    counter_restarted_afloat_ = !at_home;
    counter_.reset();
  }
  const double before = counter_.value_or(share);
  counter_ = std::min(before, share);
  charge_ = std::min(charge_ - (before - *counter_), share);
}

/// The count says 100% of any battery at boot, so the first voltage must say what it really held.
void RangeGauge::judge_start(const BatteryReport& battery) {
  if (start_judged_ || setup_.resume_at_m || !battery.volts) return;
  start_judged_ = true;
  charge_ = std::min(charge_, share_at_rest(battery).value_or(1));
}

std::optional<double> RangeGauge::share_at_rest(const BatteryReport& battery) const {
  if (!battery.volts || setup_.battery.has_empty_v()) return share_by_voltage(battery);
  const std::optional<PackEstimate> pack = estimate_pack(*battery.volts);
  return pack ? std::optional(pack->share) : std::nullopt;
}

void RangeGauge::smooth_voltage(double share, double step_s) {
  constexpr double kMemoryS = 20;  // Longer than the sag of a burst of throttle.
  const double before = voltage_share_.value_or(share);
  voltage_share_ = share + (before - share) * std::exp(-step_s / kMemoryS);
  charge_ = std::min(charge_, *voltage_share_);
}

std::optional<double> RangeGauge::share_by_voltage(const BatteryReport& battery) const {
  const pb::BatterySettings& scale = setup_.battery;
  if (!battery.volts || !scale.has_empty_v()) return {};
  return std::min(1.0, (*battery.volts - scale.empty_v()) / (scale.full_v() - scale.empty_v()));
}

}  // namespace flotilla::mavlink
