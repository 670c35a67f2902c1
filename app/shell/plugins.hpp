#pragma once

#include "core/result.hpp"

namespace flotilla {

/// Loads the modules that FLOTILLA_PLUGINS lists. Their planners and behaviours register
/// themselves.
Result<> load_plugins();

}  // namespace flotilla
