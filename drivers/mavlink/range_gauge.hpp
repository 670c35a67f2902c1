#pragma once

#include <optional>

#include "drivers/mavlink/telemetry.hpp"

namespace flotilla::mavlink {

/// What a resting lithium-ion pack holds, by its voltage.
struct PackEstimate {
  int cells = 0;
  double share = 0;
};
/// Takes the pack for the smallest of the usual sizes that can show that voltage.
std::optional<PackEstimate> estimate_pack(double volts);

/// How far a boat can still go: the least of its distance budget, its battery's counted charge
/// and its battery's voltage. It only ever falls, until a fresh battery is fitted at home.
class RangeGauge {
 public:
  struct Setup {
    double budget_m = 0;
    pb::BatterySettings battery = {};
    std::optional<double> resume_at_m = {};  ///< What was left when the program last ran.
  };
  struct Observation {
    double now_s = 0;
    double travelled_m = 0;
    BatteryReport battery = {};
    bool at_home = false;
    bool armed = true;
  };

  explicit RangeGauge(Setup setup);

  void update(const Observation& seen);
  [[nodiscard]] double full_m() const { return std::min(setup_.budget_m, battery_range_m_); }
  [[nodiscard]] double left_m() const;

 private:
  void count_charge(double share, bool at_home);
  void judge_start(const BatteryReport& battery);
  [[nodiscard]] std::optional<double> share_at_rest(const BatteryReport& battery) const;
  void smooth_voltage(double share, double step_s);
  [[nodiscard]] std::optional<double> share_by_voltage(const BatteryReport& battery) const;

  Setup setup_;
  double battery_range_m_;
  double budget_left_m_;
  double charge_;  ///< As a share of a full battery.
  std::optional<double> counter_;
  bool counter_restarted_afloat_ = false;
  std::optional<double> voltage_share_;
  bool start_judged_ = false;
  std::optional<Observation> last_;
};

}  // namespace flotilla::mavlink
