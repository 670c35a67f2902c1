#pragma once

#include <fmt/core.h>

#include <stdexcept>

/// Asserts an invariant, in every build. A breach is a bug, never bad input. It throws, so that the
/// actor's supervisor restarts it from its durable state and the rest of the process lives on.
#define FLOTILLA_CHECK(condition) \
  ((condition)                    \
       ? void()                   \
       : throw std::logic_error(fmt::format("invariant broken in {}: {}", __func__, #condition)))
