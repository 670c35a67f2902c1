#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "messages/record.pb.h"
#include "messages/scenario.hpp"

namespace flotilla {

/// The address of whatever launches simulated boats beside the coordinator.
inline constexpr const char* kBoatLauncher = "coordinator/launcher";

struct FaultKind {
  /// Where it acts, which decides whose boats it can strike.
  enum class Scope {
    kLink,     ///< At the coordinator's end of the link: any simulated boat.
    kProcess,  ///< Any boat whose program Flotilla runs.
    kInside,   ///< Only Flotilla's own simulated boats.
    kFleet,    ///< On the fleet's membership.
    kStore,    ///< Only the coordinator, in virtual time.
  };

  pb::Fault::Kind kind;
  Scope scope;
  bool lasts;  ///< It has a duration, as opposed to happening at one moment.
  bool suits_coordinator;
  double default_size = 0;  ///< Zero if it has no size.
  double min_size = 0;
  double max_size = 0;
  const char* size_meaning = "";

  /// Whether it can strike a live mission, and not only one in virtual time.
  [[nodiscard]] bool is_live() const {
    return kind != pb::Fault::INTRUDER && scope != Scope::kStore;
  }
};

std::span<const FaultKind> fault_kinds();
const FaultKind& fault_kind(pb::Fault::Kind kind);
std::string fault_name(pb::Fault::Kind kind);

inline bool restores_store(const pb::Fault& fault) {
  return fault.kind() == pb::Fault::STORE_ROLLBACK || fault.kind() == pb::Fault::STORE_LOST;
}
double size_of(const pb::Fault& fault);
/// Infinity for a fault that never heals.
double end_of(const pb::Fault& fault);
inline bool is_active(const pb::Fault& fault, double time_s) {
  return fault_kind(fault.kind()).lasts && fault.at_s() <= time_s && time_s < end_of(fault);
}
inline bool is_ended_by(const pb::Heal& heal, const pb::Fault& fault, double time_s) {
  return is_active(fault, time_s) && (!heal.has_kind() || heal.kind() == fault.kind());
}
/// Whether the name is among the '/'-separated names and shell patterns. None means every boat.
bool matches(const std::string& targets, const std::string& name);
/// Leaves the fault's share aside.
bool aims_at(const pb::Fault& fault, const std::string& target);

/// The fault for each of the seeded share of `names` that it aims at; at least one, unless the
/// share is 0.
std::vector<pb::Fault> fault_for_each(const pb::Fault& fault, const std::vector<std::string>& names,
                                      std::uint64_t seed);
/// The mission's faults, with each share drawn. Every process draws alike.
std::vector<pb::Fault> scheduled_faults(const pb::Mission& mission);

Result<> check_fault(const pb::Fault& fault, const WaterMap& water);
std::string describe(const pb::Fault& fault);

pb::Event start_event(const pb::Fault& fault);
pb::Event end_event(const pb::Fault& fault);
/// Logs the starts of `scheduled` faults up to `time_s`, and the ends of those that have begun.
/// It returns the events, and adds the faults that began to the state.
std::vector<pb::Event> advance_faults(std::span<const pb::Fault> scheduled, double time_s,
                                      pb::MissionState& state);

/// The mission time by which every scheduled join, restart and repair has happened.
double last_arrival_s(const pb::Mission& mission);

}  // namespace flotilla
