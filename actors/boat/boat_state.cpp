#include "actors/boat/boat_state.hpp"

namespace flotilla {
namespace {

using enum BoatState;
using enum BoatEvent;

struct Transition {
  std::optional<BoatState> from;
  BoatEvent event;
  BoatState to;
};

constexpr std::optional<BoatState> kAny;

/// The first row that matches applies.
constexpr Transition kTransitions[] = {
    {kAny, kControlLost, kStranded},
    {kAny, kWorkLeased, kWorking},
    {kAny, kNoWork, kWaiting},

    {kReleased, kEndedInPlace, kReleased},
    {kAny, kEndedInPlace, kHome},

    {kHome, kCalledHome, kHome},
    {kReleased, kCalledHome, kReleased},
    {kAny, kCalledHome, kReturning},

    {kHome, kLeftMooring, kReturning},
    {kReleased, kLeftMooring, kReturning},
    {kReturning, kArrived, kHome},
    {kReturning, kNoWayHome, kStranded},

    {kHome, kReleaseOrdered, kReleased},
    {kReleased, kReleaseWithdrawn, kHome},
};

}  // namespace

std::optional<BoatState> next_state(BoatState state, BoatEvent event) {
  for (const Transition& transition : kTransitions) {
    if (transition.event == event && transition.from.value_or(state) == state) return transition.to;
  }
  return {};
}

pb::Report::Phase phase_of(BoatState state) {
  switch (state) {
    case kWaiting:
      return pb::Report::WAITING;
    case kWorking:
      return pb::Report::WORKING;
    case kReturning:
      return pb::Report::RETURNING;
    case kHome:
    case kReleased:
      return pb::Report::HOME;
    case kStranded:
      break;
  }
  return pb::Report::STRANDED;
}

}  // namespace flotilla
