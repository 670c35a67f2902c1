pkg_check_modules(TOML REQUIRED IMPORTED_TARGET GLOBAL tomlplusplus)
find_package(CLI11 REQUIRED)

# What the program on a boat shares with `flotilla`. It must stay free of GDAL.
flotilla_library(shell SOURCES command.cpp shell/*.cpp
  PUBLIC flotilla_boat flotilla_spec_cache flotilla_zmq
  PRIVATE spdlog::spdlog ${CMAKE_DL_LIBS} CLI11::CLI11 PkgConfig::TOML)
set_source_files_properties(command.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS FLOTILLA_VERSION="${PROJECT_VERSION}")

if(FLOTILLA_BOAT_ONLY)
  add_subdirectory(onboard)
  return()
endif()

find_package(nlohmann_json REQUIRED)
flotilla_library(config SOURCES config/*.cpp PUBLIC flotilla_shell flotilla_sim flotilla_table)
flotilla_library(analysis SOURCES analysis/*.cpp PUBLIC flotilla_coordinator)
flotilla_library(app SOURCES live/*.cpp outputs/*.cpp simulate/*.cpp verdict/*.cpp
  PUBLIC flotilla_analysis flotilla_config flotilla_outside_planner flotilla_postgres flotilla_sqlite
    nlohmann_json::nlohmann_json)

add_executable(flotilla main.cpp)
flotilla_link_whole(flotilla flotilla_app flotilla_planners)

# A subfolder with commands of its own ends with flotilla_link_whole(flotilla its_library).
flotilla_add_subfolders()
