#include "drivers/mavlink/range_gauge.hpp"

namespace flotilla::mavlink {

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
  if (by_voltage) smooth_voltage(*by_voltage, seen.now_s - last.now_s);

  constexpr double kFreshShare = 0.9;
  constexpr double kLeastGain = 0.2;
  if (!seen.at_home || seen.armed) return;
  if (!by_voltage && (!seen.battery.share || counter_restarted_afloat_)) return;
  const double reported = std::min(seen.battery.share.value_or(1), by_voltage.value_or(1));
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
