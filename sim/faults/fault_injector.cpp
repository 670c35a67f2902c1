#include "sim/faults/fault_injector.hpp"

#include "actors/runtime/machine.hpp"
#include "messages/mission/faults.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {

FaultInjector::FaultInjector(World& world, const std::optional<std::string>& target)
    : world(world), read_s_(world.host.monotonic_s()) {
  for (const pb::Fault& fault : world.faults) {
    if (!target || !aims_at(fault, *target)) continue;
    // A boat's link is cut at the coordinator's end.
    if (*target != kCoordinator && fault_kind(fault.kind()).scope == FaultKind::Scope::kLink)
      continue;
    faults_.push_back(fault);
    kinds_ |= bit_of(fault.kind());
    if (fault.kind() == pb::Fault::JOIN) joins_s_ = fault.at_s();
  }
}

void FaultInjector::inject(pb::Fault fault) {
  // The start stays as the coordinator gave it, since a current's direction is drawn from it.
  if (fault.has_for_s())
    fault.set_for_s(fault.for_s() + std::max(world.time_s() - fault.at_s(), 0.0));
  const std::scoped_lock lock(mutex_);
  // An injected drift runs from now, not from when the clock was last read.
  if (!has(pb::Fault::CLOCK_DRIFT)) read_s_ = world.host.monotonic_s();
  kinds_ |= bit_of(fault.kind());
  if (faults_.size() < kMaxInjected) faults_.push_back(std::move(fault));
}

void FaultInjector::heal(const pb::Heal& which) {
  const double time_s = world.time_s();
  const std::scoped_lock lock(mutex_);
  for (pb::Fault& fault : faults_) {
    if (is_ended_by(which, fault, time_s)) fault.set_for_s(time_s - fault.at_s());
  }
}

bool FaultInjector::has_link_faults() const {
  static const std::uint64_t link_kinds = [] {
    std::uint64_t kinds = 0;
    for (const FaultKind& kind : fault_kinds())
      kinds |= kind.scope == FaultKind::Scope::kLink ? bit_of(kind.kind) : 0;
    return kinds;
  }();
  return (kinds_ & link_kinds) != 0;
}

std::optional<pb::Fault> FaultInjector::active(pb::Fault::Kind kind, double time_s) const {
  if (!has(kind)) return {};
  const std::scoped_lock lock(mutex_);
  for (const pb::Fault& fault : faults_) {
    if (fault.kind() != kind || time_s < fault.at_s() || time_s >= end_of(fault)) continue;
    world.faults_felt |= bit_of(kind);
    return fault;
  }
  return {};
}

double FaultInjector::size(pb::Fault::Kind kind, double time_s) const {
  const auto fault = active(kind, time_s);
  return fault ? size_of(*fault) : 0;
}

int FaultInjector::count_begun(pb::Fault::Kind kind, double time_s) const {
  if (!has(kind)) return 0;
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(std::ranges::count_if(faults_, [&](const pb::Fault& fault) {
    return fault.kind() == kind && fault.at_s() <= time_s;
  }));
}

bool FaultInjector::is_down_for_good() const {
  const double time_s = world.time_s();
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(faults_, [&](const pb::Fault& fault) {
    return fault_kind(fault.kind()).stops_process() && !fault.has_for_s() && fault.at_s() <= time_s;
  });
}

double FaultInjector::next_change_s(double time_s) const {
  const std::scoped_lock lock(mutex_);
  double next_s = kNever;
  for (const pb::Fault& fault : faults_) {
    for (const double change_s : {fault.at_s(), end_of(fault)}) {
      if (change_s > time_s) next_s = std::min(next_s, change_s);
    }
  }
  return next_s;
}

double FaultInjector::monotonic_s() const {
  if (!has(pb::Fault::CLOCK_DRIFT)) return world.host.monotonic_s();
  const MissionClock mission = world.clock();
  const std::scoped_lock lock(mutex_);
  const double now_s = world.host.monotonic_s();
  for (const pb::Fault& fault : faults_) {
    if (fault.kind() != pb::Fault::CLOCK_DRIFT) continue;
    const double overlap_s = std::min(now_s, mission.when(end_of(fault))) -
                             std::max(read_s_, mission.when(fault.at_s()));
    if (overlap_s <= 0) continue;
    drifted_s_ += overlap_s * size_of(fault);
    break;  // Drifts do not add up, so the clock never runs backwards.
  }
  read_s_ = now_s;
  return now_s + drifted_s_;
}

double FaultInjector::utc_s() const {
  return world.host.utc_s() + size(pb::Fault::CLOCK_JUMP, world.time_s());
}

}  // namespace flotilla
