# A planner in a project of its own:
#   cmake -S . -B build && cmake --build build
#   FLOTILLA_PLUGINS=build/libclimber.so flotilla run --planner climber --out out
cmake_minimum_required(VERSION 3.22)
project(Climber LANGUAGES CXX)

set(FLOTILLA_GIT "" CACHE STRING "Fetch Flotilla from this git URL, if it is not installed")
if(FLOTILLA_GIT)
  include(FetchContent)
  FetchContent_Declare(flotilla GIT_REPOSITORY ${FLOTILLA_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(flotilla)
elseif(NOT TARGET Flotilla::planner_api)
  find_package(Flotilla REQUIRED)
endif()

add_library(climber MODULE climber.cpp)
target_link_libraries(climber PRIVATE Flotilla::planner_api)
