#include "messages/mission/faults.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/wire/validate.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

using pb::Fault;
using enum FaultKind::Scope;
using enum FaultKind::Silence;

constexpr FaultKind kKinds[] = {
    {Fault::LOSS, kLink, kNone, true, true, 0.3, 0, 1, "the share of messages lost"},
    {Fault::DUPLICATE, kLink, kNone, true, true, 0.5, 0, 1, "the share of messages sent twice"},
    {Fault::REORDER, kLink, kNone, true, true, 5, 0, 3600, "the longest random delay in seconds"},
    {Fault::DELAY, kLink, kNone, true, true, 5, 0, 3600, "the delay in seconds"},
    {Fault::PARTITION, kLink, kCut, true, true},
    {Fault::PARTITION_IN, kLink, kCut, true, true},
    {Fault::PARTITION_OUT, kLink, kCut, true, true},
    {Fault::INTRUDER, kFleet, kNone, true, false},
    {Fault::CRASH, kProcess, kKilled, true, true},
    {Fault::PAUSE, kProcess, kFrozen, true, true},
    {Fault::SENSOR_CRASH, kInside, kNone, true, false},
    {Fault::SENSOR_PAUSE, kInside, kNone, true, false},
    {Fault::DISK_FULL, kInside, kNone, true, true},
    {Fault::POWER_CUT, kInside, kKilled, true, true},
    {Fault::DISK_WIPE, kInside, kKilled, true, false},
    {Fault::CLOCK_JUMP, kInside, kNone, true, true, 3600, -1e9, 1e9,
     "the wall clock's error in seconds"},
    {Fault::CLOCK_DRIFT, kInside, kNone, true, true, 0.04, -0.5, 0.5,
     "the monotonic clock's rate error"},
    {Fault::GPS_LOSS, kInside, kNone, true, false},
    {Fault::GPS_JUMP, kInside, kNone, true, false, 100, 0, 1e6, "the position error in metres"},
    {Fault::MOTOR_STALL, kInside, kNone, true, false},
    {Fault::BATTERY_DRAIN, kInside, kNone, true, false, 0.5, 0, 100,
     "the extra energy used, as a share"},
    {Fault::CURRENT, kInside, kNone, true, false, 0.5, 0, 100, "its speed in m/s"},
    {Fault::SENSOR_STUCK, kInside, kNone, true, false},
    {Fault::SENSOR_SPIKE, kInside, kNone, true, false, 20, 0, 1e12,
     "the spikes' height in field deviations"},
    {Fault::SENSOR_DRIFT, kInside, kNone, true, false, 20, -1e6, 1e6, "field deviations an hour"},
    {Fault::SENSOR_SILENT, kInside, kNone, true, false},
    {Fault::JOIN, kFleet, kNone, false, false},
    {Fault::LEAVE, kInside, kNone, false, false},
    {Fault::DROP, kFleet, kNone, false, false},
    {Fault::BATTERY_SWAP, kInside, kNone, false, false},
    {Fault::SENSOR_OFFSET, kInside, kNone, true, false, 1, -1e6, 1e6,
     "the offset in field deviations"},
    {Fault::SENSOR_LAG, kInside, kNone, true, false, 30, 0, 3600, "the time constant in seconds"},
    {Fault::DISK_UNREADABLE, kInside, kNone, true, true},
    {Fault::DISK_CORRUPT, kInside, kNone, true, false},
    {Fault::STORE_ROLLBACK, kStore, kKilled, true, true, 300, 0, 1e9,
     "the backup's age in seconds"},
    {Fault::STORE_LOST, kStore, kKilled, true, true},
    {Fault::FAILOVER, kStore, kNone, true, true},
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

bool silences(const Fault& fault) {
  return fault_kind(fault.kind()).silence != kNone ||
         (fault.kind() == Fault::LOSS && size_of(fault) >= 1);
}

bool matches(const std::string& targets, const std::string& name) {
  if (targets.empty()) return name != kCoordinator;
  if (targets.find_first_of("/*?[") == std::string::npos) return targets == name;
  return std::ranges::any_of(split(targets, '/'), [&](std::string_view target) {
    return target == name ||
           (name != kCoordinator && fnmatch(std::string(target).c_str(), name.c_str(), 0) == 0);
  });
}

std::optional<std::string> first_unmatched(const std::string& targets,
                                           std::span<const std::string> names) {
  for (const std::string_view part : split(targets, '/')) {
    std::string target(part);
    if (std::ranges::none_of(names, [&](const std::string& name) { return matches(target, name); }))
      return target;
  }
  return std::nullopt;
}

bool aims_at(const Fault& fault, const std::string& target) {
  return matches(fault.target(), target);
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

}  // namespace flotilla
