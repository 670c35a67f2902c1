#pragma once

/// What a boat reports when something other than itself keeps it from home.
namespace flotilla::troubles {

inline constexpr const char* kNoWayHome = "there is no way home by water";
inline constexpr const char* kHomeBeyondRange = "its way home is beyond its range";
inline constexpr const char* kWayBlocked = "another boat blocks its way";
inline constexpr const char* kDockBlocked = "another boat is lying at its dock";

}  // namespace flotilla::troubles
