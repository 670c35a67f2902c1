cmake_minimum_required(VERSION 3.22)
project(Flotilla VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Maps a lake's water quality with a fleet of autonomous boats")

option(FLOTILLA_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(FLOTILLA_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

foreach(folder core messages planners actors drivers sim app)
  add_subdirectory(${folder})
endforeach()

include(cmake/package.cmake)

if(FLOTILLA_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
  add_subdirectory(examples/own-planner)
endif()
