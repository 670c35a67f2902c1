#pragma once

#include <string>
#include <string_view>

#include "core/result.hpp"
#include "messages/record.pb.h"

namespace flotilla {

// Enum values as users see them, in outputs and in the store.

std::string name_of(pb::Stage stage);
std::string name_of(pb::BoatState::Kind state);
std::string name_of(pb::Event::Kind kind);

Result<pb::BoatState::Kind> parse_boat_state(std::string_view name);
Result<pb::Event::Kind> parse_event_kind(std::string_view name);

}  // namespace flotilla
