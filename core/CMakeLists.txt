find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp REQUIRED)
flotilla_library(base EXCLUDE "/" PUBLIC fmt::fmt tl::expected)
target_include_directories(flotilla_base SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
add_subdirectory(water)
add_subdirectory(land)
add_subdirectory(mission)
add_subdirectory(model)
add_subdirectory(optimise)
add_subdirectory(level)

add_library(flotilla_core INTERFACE)
target_link_libraries(flotilla_core INTERFACE
  flotilla_land flotilla_level flotilla_mission flotilla_model flotilla_optimise flotilla_water)
