#pragma once

#include <filesystem>
#include <memory>

#include "core/result.hpp"

namespace flotilla {

/// Locks the folder for a new mission. Fails if it holds results, unless they may be overwritten.
Result<std::shared_ptr<void>> claim_mission_folder(const std::filesystem::path& folder,
                                                   bool overwrite);

}  // namespace flotilla
