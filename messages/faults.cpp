#include "messages/faults.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "messages/validate.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

using pb::Fault;

constexpr FaultKind kKinds[] = {
    {Fault::LOSS, true, true, 0.3, 0, 1, "the share of messages lost"},
    {Fault::DUPLICATE, true, true, 0.5, 0, 1, "the share of messages sent twice"},
    {Fault::REORDER, true, true, 5, 0, 3600, "the longest random delay in seconds"},
    {Fault::DELAY, true, true, 5, 0, 3600, "the delay in seconds"},
    {Fault::PARTITION, true, true},
    {Fault::PARTITION_IN, true, true},
    {Fault::PARTITION_OUT, true, true},
    {Fault::INTRUDER, true, false},
    {Fault::CRASH, true, true},
    {Fault::PAUSE, true, true},
    {Fault::SENSOR_CRASH, true, false},
    {Fault::SENSOR_PAUSE, true, false},
    {Fault::DISK_FULL, true, true},
    {Fault::POWER_CUT, true, true},
    {Fault::DISK_WIPE, true, false},
    {Fault::CLOCK_JUMP, true, true, 3600, -1e9, 1e9, "the wall clock's error in seconds"},
    {Fault::CLOCK_DRIFT, true, true, 0.04, -0.5, 0.5, "the monotonic clock's rate error"},
    {Fault::GPS_LOSS, true, false},
    {Fault::GPS_JUMP, true, false, 100, 0, 1e6, "the position error in metres"},
    {Fault::MOTOR_STALL, true, false},
    {Fault::BATTERY_DRAIN, true, false, 0.5, 0, 100, "the extra energy used, as a share"},
    {Fault::CURRENT, true, false, 0.5, 0, 100, "its speed in m/s"},
    {Fault::SENSOR_STUCK, true, false},
    {Fault::SENSOR_SPIKE, true, false, 20, 0, 1e12, "the spikes' height in field deviations"},
    {Fault::SENSOR_DRIFT, true, false, 20, -1e6, 1e6, "field deviations an hour"},
    {Fault::SENSOR_SILENT, true, false},
    {Fault::JOIN, false, false},
    {Fault::LEAVE, false, false},
    {Fault::DROP, false, false},
    {Fault::BATTERY_SWAP, false, false},
    {Fault::SENSOR_OFFSET, true, false, 1, -1e6, 1e6, "the offset in field deviations"},
    {Fault::SENSOR_LAG, true, false, 30, 0, 3600, "the time constant in seconds"},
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

bool aims_at(const Fault& fault, const std::string& target) {
  return fault.target().empty() ? target != kCoordinator : fault.target() == target;
}

Result<> check_fault(const Fault& fault, const WaterMap& water) {
  if (!fault.has_kind()) return invalid("a fault needs a kind");
  const FaultKind& kind = fault_kind(fault.kind());
  const std::string name = fault_name(fault.kind());
  if (fault.target() == kCoordinator) {
    if (!kind.suits_coordinator) return invalid("{} cannot happen to the coordinator", name);
    if (!fault.has_for_s())
      return invalid("{} at the coordinator needs for_s, or the mission cannot end", name);
  } else if (!fault.target().empty() || fault.kind() == Fault::JOIN) {
    FLOTILLA_TRY(in_context("target", validate_boat_name(fault.target())));
  }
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

std::vector<pb::Event> scheduled_fault_events(const pb::Mission& mission, double after_s,
                                              double until_s) {
  const auto in_span = [&](double time_s) { return time_s > after_s && time_s <= until_s; };
  std::vector<pb::Event> events;
  for (const Fault& fault : mission.faults()) {
    if (in_span(fault.at_s()))
      events.emplace_back(start_event(fault)).mutable_reason()->insert(0, "scheduled: ");
    if (in_span(end_of(fault))) events.push_back(end_event(fault));
  }
  return events;
}

pb::BoatSettings boat_settings(const pb::Mission& mission, const std::string& name) {
  const auto found = std::ranges::find(mission.boats(), name, &pb::BoatSettings::name);
  pb::BoatSettings settings = found == mission.boats().end() ? pb::BoatSettings{} : *found;
  settings.set_name(name);
  return settings;
}

std::vector<pb::BoatSettings> hosted_boats(const pb::Mission& mission) {
  std::vector<pb::BoatSettings> boats(mission.boats().begin(), mission.boats().end());
  boats.resize(std::min<std::size_t>(boats.size(), mission.fleet().boats()));
  std::set<std::string> names;
  for (const auto& boat : boats) names.insert(boat.name());
  const auto add = [&](const std::string& name) {
    if (names.insert(name).second) boats.push_back(boat_settings(mission, name));
  };
  for (int number = 1; boats.size() < mission.fleet().boats(); ++number)
    add(fmt::format("boat-{}", number));
  for (const Fault& fault : mission.faults()) {
    if (fault.kind() != Fault::JOIN) continue;
    add(fault.target());
    if (fault.has_launch()) {
      *std::ranges::find(boats, fault.target(), &pb::BoatSettings::name)->mutable_launch() =
          fault.launch();
    }
  }
  return boats;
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
