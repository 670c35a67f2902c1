#pragma once

#include <string>
#include <string_view>

#include "messages/mission.pb.h"

namespace flotilla {

// A report is mailed to others, so it names files but not the folders that they are in.

/// Each absolute path in a message, cut to its last name.
std::string without_folders(std::string_view text);
pb::Mission without_folders(pb::Mission mission);

}  // namespace flotilla
