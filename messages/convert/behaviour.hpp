#pragma once

#include "core/behaviour.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

pb::Entry::Tracking to_message(const ContourTarget& target);

/// Only the latest readings go, up to the limit.
pb::TeamReadings to_message(const TeamReadings& shared);
TeamReadings from_message(const pb::TeamReadings& message);

}  // namespace flotilla
