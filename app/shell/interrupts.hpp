#pragma once

#include <functional>

namespace flotilla {

/// Whether whoever started some work now wants it to stop.
using Interrupted = std::function<bool()>;

/// From here on Ctrl-C and SIGTERM only make the answer true. A second one ends the process.
Interrupted catch_interrupts();

}  // namespace flotilla
