find_path(CAF_INCLUDE_DIR caf/all.hpp REQUIRED)
find_library(CAF_CORE caf_core REQUIRED)

flotilla_library(runtime SOURCES runtime/*.cpp
  PUBLIC flotilla_messages PRIVATE ${CAF_CORE} spdlog::spdlog Threads::Threads)
target_include_directories(flotilla_runtime SYSTEM PRIVATE ${CAF_INCLUDE_DIR})

# Apart from the coordinator, so that the program on a boat carries no planners.
flotilla_library(boat SOURCES boat/*.cpp PUBLIC flotilla_runtime flotilla_behaviours)
flotilla_library(coordinator SOURCES coordinator/*.cpp PUBLIC flotilla_runtime flotilla_planners)
