#pragma once

#include <string>

#include "messages/fleet.pb.h"

namespace flotilla {

/// The fields of the message under their own names, with every number as a JSON number.
std::string status_json(const pb::Status& status);

}  // namespace flotilla
