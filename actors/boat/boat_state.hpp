#pragma once

#include <optional>

#include "messages/fleet.pb.h"

namespace flotilla {

/// docs/architecture.md draws these with their transitions.
enum class BoatState {
  kWaiting,    ///< Keeps station, with no task, no lease, or under a hold.
  kWorking,    ///< Runs its task's behaviour under a lease.
  kReturning,  ///< Makes for home.
  kHome,       ///< At home, or wherever it ended if it need not return.
  kReleased,   ///< At home, and nothing more is expected of it. It records no track.
  kStranded,   ///< Cannot steer, or has no way home.
};

enum class BoatEvent {
  // At each step, the first of these that applies.
  kControlLost,   ///< No sound fix, or the vehicle takes no goals.
  kEndedInPlace,  ///< Its work is over, in a mission whose boats need not return.
  kCalledHome,  ///< By an order or its crew, or by a failing battery, sensor, motor, disk or link.
  kWorkLeased,
  kNoWork,
  // From what it then does.
  kLeftMooring,
  kArrived,
  kNoWayHome,
  // From its orders.
  kReleaseOrdered,
  kReleaseWithdrawn,
};

/// None if the event cannot happen in that state.
std::optional<BoatState> next_state(BoatState state, BoatEvent event);

pb::Report::Phase phase_of(BoatState state);

}  // namespace flotilla
