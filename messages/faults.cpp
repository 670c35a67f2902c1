#include "messages/faults.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/rng.hpp"
#include "messages/fleet_boats.hpp"
#include "messages/validate.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

using pb::Fault;
using enum FaultKind::Scope;

constexpr FaultKind kKinds[] = {
    {Fault::LOSS, kLink, true, true, 0.3, 0, 1, "the share of messages lost"},
    {Fault::DUPLICATE, kLink, true, true, 0.5, 0, 1, "the share of messages sent twice"},
    {Fault::REORDER, kLink, true, true, 5, 0, 3600, "the longest random delay in seconds"},
    {Fault::DELAY, kLink, true, true, 5, 0, 3600, "the delay in seconds"},
    {Fault::PARTITION, kLink, true, true},
    {Fault::PARTITION_IN, kLink, true, true},
    {Fault::PARTITION_OUT, kLink, true, true},
    {Fault::INTRUDER, kFleet, true, false},
    {Fault::CRASH, kProcess, true, true},
    {Fault::PAUSE, kProcess, true, true},
    {Fault::SENSOR_CRASH, kInside, true, false},
    {Fault::SENSOR_PAUSE, kInside, true, false},
    {Fault::DISK_FULL, kInside, true, true},
    {Fault::POWER_CUT, kInside, true, true},
    {Fault::DISK_WIPE, kInside, true, false},
    {Fault::CLOCK_JUMP, kInside, true, true, 3600, -1e9, 1e9, "the wall clock's error in seconds"},
    {Fault::CLOCK_DRIFT, kInside, true, true, 0.04, -0.5, 0.5, "the monotonic clock's rate error"},
    {Fault::GPS_LOSS, kInside, true, false},
    {Fault::GPS_JUMP, kInside, true, false, 100, 0, 1e6, "the position error in metres"},
    {Fault::MOTOR_STALL, kInside, true, false},
    {Fault::BATTERY_DRAIN, kInside, true, false, 0.5, 0, 100, "the extra energy used, as a share"},
    {Fault::CURRENT, kInside, true, false, 0.5, 0, 100, "its speed in m/s"},
    {Fault::SENSOR_STUCK, kInside, true, false},
    {Fault::SENSOR_SPIKE, kInside, true, false, 20, 0, 1e12,
     "the spikes' height in field deviations"},
    {Fault::SENSOR_DRIFT, kInside, true, false, 20, -1e6, 1e6, "field deviations an hour"},
    {Fault::SENSOR_SILENT, kInside, true, false},
    {Fault::JOIN, kFleet, false, false},
    {Fault::LEAVE, kInside, false, false},
    {Fault::DROP, kFleet, false, false},
    {Fault::BATTERY_SWAP, kInside, false, false},
    {Fault::SENSOR_OFFSET, kInside, true, false, 1, -1e6, 1e6, "the offset in field deviations"},
    {Fault::SENSOR_LAG, kInside, true, false, 30, 0, 3600, "the time constant in seconds"},
    {Fault::DISK_UNREADABLE, kInside, true, true},
    {Fault::DISK_CORRUPT, kInside, true, false},
    {Fault::STORE_ROLLBACK, kStore, true, true, 300, 0, 1e9, "the backup's age in seconds"},
    {Fault::STORE_LOST, kStore, true, true},
    {Fault::FAILOVER, kStore, true, true},
};
static_assert(std::size(kKinds) == Fault::Kind_MAX);

}  // namespace

std::span<const FaultKind> fault_kinds() { return kKinds; }

const FaultKind& fault_kind(Fault::Kind kind) { return kKinds[kind - 1]; }

std::string fault_name(Fault::Kind kind) { return spelled(Fault::Kind_Name(kind)); }

double size_of(const Fault& fault) {
  return fault.has_size() ? fault.size() : fault_kind(fault.kind()).default_size;
}

double end_of(const Fault& fault) {
  return fault.has_for_s() ? fault.at_s() + fault.for_s() : INFINITY;
}

bool matches(const std::string& targets, const std::string& name) {
  if (targets.empty()) return name != kCoordinator;
  if (targets.find_first_of("/*?[") == std::string::npos) return targets == name;
  for (std::size_t begin = 0; begin <= targets.size();) {
    const std::size_t end = std::min(targets.find('/', begin), targets.size());
    const std::string target = targets.substr(begin, end - begin);
    if (target == name || (name != kCoordinator && fnmatch(target.c_str(), name.c_str(), 0) == 0))
      return true;
    begin = end + 1;
  }
  return false;
}

bool aims_at(const Fault& fault, const std::string& target) {
  return matches(fault.target(), target);
}

std::vector<Fault> fault_for_each(const Fault& fault, const std::vector<std::string>& names,
                                  std::uint64_t seed) {
  const Rng rng =
      Rng(seed).fork("share").fork(fault.kind()).fork(std::bit_cast<std::uint64_t>(fault.at_s()));
  std::vector<std::pair<std::uint64_t, std::string>> ranked;
  for (const std::string& name : names) {
    if (aims_at(fault, name)) ranked.emplace_back(rng.fork(name)(), name);
  }
  if (fault.has_share() && !ranked.empty()) {
    std::ranges::sort(ranked);
    const long wanted = std::lround(fault.share() * static_cast<double>(ranked.size()));
    ranked.resize(fault.share() == 0 ? 0 : std::max(wanted, 1L));
  }
  std::vector<Fault> faults(ranked.size(), fault);
  for (std::size_t i = 0; i < faults.size(); ++i) {
    faults[i].clear_share();
    faults[i].set_target(ranked[i].second);
  }
  return faults;
}

std::vector<Fault> scheduled_faults(const pb::Mission& mission) {
  std::vector<Fault> faults;
  for (const Fault& fault : mission.faults()) {
    const std::vector<Fault> drawn =
        fault.has_share() ? fault_for_each(fault, known_boats(mission), mission.seed())
                          : std::vector{fault};
    faults.insert(faults.end(), drawn.begin(), drawn.end());
  }
  return faults;
}

Result<> check_fault(const Fault& fault, const WaterMap& water) {
  if (!fault.has_kind()) return invalid("a fault needs a kind");
  const FaultKind& kind = fault_kind(fault.kind());
  const std::string name = fault_name(fault.kind());
  if (fault.target() == kCoordinator) {
    if (!kind.suits_coordinator) return invalid("{} cannot happen to the coordinator", name);
    if (!fault.has_for_s())
      return invalid("{} at the coordinator needs for_s, or the mission cannot end", name);
  } else if (kind.scope == kStore || aims_at(fault, kCoordinator)) {
    return invalid("give '{}' alone as the target of {}", kCoordinator, name);
  } else if (fault.kind() == Fault::JOIN) {
    FLOTILLA_TRY(in_context("target", validate_boat_name(fault.target())));
  }
  if (fault.has_share() && (fault.target() == kCoordinator || fault.kind() == Fault::JOIN))
    return invalid("a share is of the boats that a target matches, so this {} takes none", name);
  if (fault.has_for_s() && !kind.lasts)
    return invalid("{} happens at one moment; it takes no for_s", name);
  if (fault.has_size() && kind.default_size == 0) return invalid("{} takes no size", name);
  if (size_of(fault) < kind.min_size || size_of(fault) > kind.max_size) {
    return invalid("the size of {} is {}, from {} to {}", name, kind.size_meaning, kind.min_size,
                   kind.max_size);
  }
  if (fault.has_launch()) FLOTILLA_TRY(in_context("launch", locate(fault.launch(), water)));
  return {};
}

std::string describe(const Fault& fault) {
  const FaultKind& kind = fault_kind(fault.kind());
  std::string text = fault_name(fault.kind());
  if (kind.default_size != 0) text += fmt::format(" of size {:g}", size_of(fault));
  if (fault.has_share()) text += fmt::format(" on a share of {:g}", fault.share());
  if (kind.lasts)
    text += fault.has_for_s() ? fmt::format(" for {:g} s", fault.for_s()) : " for good";
  return text;
}

pb::Event start_event(const Fault& fault) {
  pb::Event event;
  event.set_time_s(fault.at_s());
  event.set_kind(pb::Event::FAULT);
  event.set_boat(fault.target());
  event.set_reason(describe(fault));
  return event;
}

pb::Event end_event(const Fault& fault) {
  pb::Event event = start_event(fault);
  event.set_time_s(end_of(fault));
  event.set_kind(pb::Event::FAULT_OVER);
  return event;
}

std::vector<pb::Event> advance_faults(std::span<const Fault> scheduled, double time_s,
                                      pb::MissionState& state) {
  std::vector<pb::Event> events;
  for (const Fault& fault : scheduled) {
    if (fault.at_s() <= state.faults_logged_s() || fault.at_s() > time_s) continue;
    events.emplace_back(start_event(fault)).mutable_reason()->insert(0, "scheduled: ");
    *state.add_faults() = fault;
  }
  for (const Fault& fault : state.faults()) {
    if (state.faults_logged_s() < end_of(fault) && end_of(fault) <= time_s)
      events.push_back(end_event(fault));
  }
  state.set_faults_logged_s(std::max(time_s, state.faults_logged_s()));
  return events;
}

double last_arrival_s(const pb::Mission& mission) {
  double last_s = 0;
  for (const Fault& fault : mission.faults()) {
    const bool brings_a_boat = fault.kind() == Fault::JOIN || fault.kind() == Fault::BATTERY_SWAP;
    if (!brings_a_boat && !fault.has_for_s()) continue;
    // A boat needs a moment to be heard, and to take over from its former self.
    last_s = std::max(last_s, fault.at_s() + fault.for_s() + 3 * mission.link().lease_s());
  }
  return last_s;
}

}  // namespace flotilla
