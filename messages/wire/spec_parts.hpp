#pragma once

#include <optional>
#include <string>

#include "core/result.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

/// Serialised and compressed. Equal specs give equal bytes, so a transfer outlives a restart.
std::string pack(const pb::MissionSpec& spec);
/// Other boats' orders wait no longer than this behind one part.
inline constexpr double kPartS = 3;
/// As much as the mission's radio carries in that time.
std::size_t part_bytes(const pb::Mission& mission);
pb::SpecPart part_of(const std::string& packed, std::uint64_t offset, std::size_t max_bytes);

/// Adds the part to what has `gathered` so far, which starts afresh if it is of another spec.
/// Returns the spec once it is whole.
Result<std::optional<pb::MissionSpec>> gather(const pb::SpecPart& part, pb::SpecPart& gathered);

}  // namespace flotilla
