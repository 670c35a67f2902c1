#pragma once

// The planner API offers the index under this name.
#include "core/point_index.hpp"  // IWYU pragma: export
