#pragma once

#include "app/command.hpp"

namespace flotilla {

inline Flag junit_flag() { return {"--junit", "FILE", "Write each check as a JUnit test case"}; }

}  // namespace flotilla
