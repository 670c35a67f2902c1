cmake_minimum_required(VERSION 3.22...3.31)
project(Flotilla VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Maps a lake's water quality with a fleet of autonomous boats")

option(FLOTILLA_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(FLOTILLA_BOAT_ONLY "Build only flotilla-boat, with no GDAL, web page or tests" OFF)
option(FLOTILLA_UNITY "Compile each folder as one unit, for a faster whole build" ON)
option(FLOTILLA_WERROR "Treat compiler warnings as errors" $ENV{FLOTILLA_WERROR})

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

# A library is built only when a program needs it.
foreach(folder core messages planners actors drivers sim)
  add_subdirectory(${folder} EXCLUDE_FROM_ALL)
endforeach()
add_subdirectory(app)

include(cmake/package.cmake)

if(FLOTILLA_TESTS AND NOT FLOTILLA_BOAT_ONLY)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
  add_subdirectory(examples/own-planner)
endif()
