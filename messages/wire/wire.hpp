#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/result.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

inline constexpr std::uint32_t kProtocolVersion = 2;

/// The coordinator's address, and the prefix of addresses that no boat may take.
inline constexpr const char* kCoordinator = "coordinator";

pb::Envelope envelope(const std::string& from, const std::string& to);
pb::Envelope refusal(const pb::Envelope& refused, const std::string& reason);

/// Parses and validates. An envelope of another version comes back with only its addresses and
/// version, so that its sender can be told; a refusal is understood in every version.
Result<pb::Envelope> decode(std::string_view bytes);

/// A valid name that is also free to be a boat's address.
Result<> validate_boat_name(std::string_view name);

}  // namespace flotilla
