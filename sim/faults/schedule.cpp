#include "sim/faults/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/rng.hpp"
#include "messages/mission/fleet_boats.hpp"

namespace flotilla {

using pb::Fault;

namespace {

bool is_unlogged(double event_s, double time_s, const pb::MissionState& state) {
  return state.faults_logged_s() < event_s && event_s <= time_s;
}

}  // namespace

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

pb::Event start_event(const Fault& fault, FaultOrigin origin) {
  const bool is_scheduled = origin == FaultOrigin::kSchedule;
  pb::Event event;
  event.set_time_s(fault.at_s());
  event.set_boat(fault.target());
  // The simulator adds a boat by way of a fault, but nothing has gone wrong.
  if (fault.kind() == Fault::JOIN) {
    event.set_kind(pb::Event::ADDED);
    event.set_reason(is_scheduled ? "as scheduled" : "by the operator");
  } else {
    event.set_kind(pb::Event::FAULT);
    event.set_reason((is_scheduled ? "scheduled: " : "") + describe(fault));
  }
  return event;
}

pb::Event end_event(const Fault& fault) {
  pb::Event event;
  event.set_time_s(end_of(fault));
  event.set_kind(pb::Event::FAULT_OVER);
  event.set_boat(fault.target());
  event.set_reason(describe(fault));
  return event;
}

bool has_fault_news(std::span<const Fault> scheduled, double time_s,
                    const pb::MissionState& state) {
  const auto is_news = [&](double event_s) { return is_unlogged(event_s, time_s, state); };
  return std::ranges::any_of(scheduled, is_news, &Fault::at_s) ||
         std::ranges::any_of(state.faults(), is_news, end_of);
}

std::vector<pb::Event> advance_faults(std::span<const Fault> scheduled, double time_s,
                                      pb::MissionState& state) {
  std::vector<pb::Event> events;
  for (const Fault& fault : scheduled) {
    if (!is_unlogged(fault.at_s(), time_s, state)) continue;
    events.push_back(start_event(fault, FaultOrigin::kSchedule));
    *state.add_faults() = fault;
  }
  for (const Fault& fault : state.faults()) {
    if (is_unlogged(end_of(fault), time_s, state)) events.push_back(end_event(fault));
  }
  state.set_faults_logged_s(std::max(time_s, state.faults_logged_s()));
  return events;
}

void log_missing_faults(const pb::Mission& mission, pb::Record& record) {
  pb::MissionState& state = *record.mutable_state();
  if (state.has_faults_logged_s()) return;
  for (pb::Event& event : advance_faults(scheduled_faults(mission), state.time_s(), state))
    *record.add_events() = std::move(event);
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
