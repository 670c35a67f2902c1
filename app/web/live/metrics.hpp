#pragma once

#include <string>

#include "messages/fleet.pb.h"

namespace flotilla::web {

/// In Prometheus's text format, version 0.0.4.
std::string metrics_text(const pb::Status& status);

}  // namespace flotilla::web
