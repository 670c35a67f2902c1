#pragma once

#include <span>
#include <string>

#include "messages/fleet.pb.h"
#include "messages/mission/scenario.hpp"

namespace flotilla {

struct FaultKind {
  /// Where it acts, which decides whose boats it can strike.
  enum class Scope {
    kLink,     ///< At the coordinator's end of the link: any simulated boat.
    kProcess,  ///< Any boat whose program Flotilla runs.
    kInside,   ///< Only Flotilla's own simulated boats.
    kFleet,    ///< On the fleet's membership.
    kStore,    ///< Only the coordinator, in virtual time.
  };

  /// How it keeps its target from being heard.
  enum class Silence {
    kNone,
    kCut,     ///< The link is down, one way or both.
    kFrozen,  ///< The process stands still, and then carries on.
    kKilled,  ///< The process starts again from what it has on disk.
  };

  pb::Fault::Kind kind;
  Scope scope;
  Silence silence;
  bool lasts;  ///< It has a duration, as opposed to happening at one moment.
  bool suits_coordinator;
  double default_size = 0;  ///< Zero if it has no size.
  double min_size = 0;
  double max_size = 0;
  const char* size_meaning = "";

  [[nodiscard]] bool stops_process() const {
    return silence == Silence::kFrozen || silence == Silence::kKilled;
  }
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
/// Whether it keeps its target and the other end from hearing each other.
bool silences(const pb::Fault& fault);
inline bool is_active(const pb::Fault& fault, double time_s) {
  return fault_kind(fault.kind()).lasts && fault.at_s() <= time_s && time_s < end_of(fault);
}
inline bool is_ended_by(const pb::Heal& heal, const pb::Fault& fault, double time_s) {
  return is_active(fault, time_s) && (!heal.has_kind() || heal.kind() == fault.kind());
}
/// Whether the name is among the '/'-separated names and shell patterns. None means every boat.
bool matches(const std::string& targets, const std::string& name);
/// The first of those names and patterns that matches none of `names`.
std::optional<std::string> first_unmatched(const std::string& targets,
                                           std::span<const std::string> names);
/// Leaves the fault's share aside.
bool aims_at(const pb::Fault& fault, const std::string& target);

Result<> check_fault(const pb::Fault& fault, const WaterMap& water);
std::string describe(const pb::Fault& fault);

}  // namespace flotilla
