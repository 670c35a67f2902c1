#pragma once

#include <filesystem>

#include "messages/scenario.hpp"

namespace flotilla {

/// The mission that is stored in the folder, provided that nothing in `asked` contradicts it.
/// A planner's command comes from `asked` alone.
Result<Scenario> stored_scenario(const std::filesystem::path& folder, pb::Mission asked);

}  // namespace flotilla
