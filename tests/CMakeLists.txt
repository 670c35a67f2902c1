find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED) # The one that sees the system's packages.
include(GoogleTest)

# Test code spends its time in the libraries, so optimising it would only slow the build.
add_compile_options(-O0)

flotilla_library(test_support SOURCES support/*.cpp
  PUBLIC flotilla_base GTest::gmock GTest::gtest_main ${RAPIDCHECK})
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
  "FLOTILLA_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";FLOTILLA_PYTHON=\"${TEST_PYTHON}\"")

# flotilla_test(NAME libs...): the program NAME_test, from the .cpp files below the current folder.
function(flotilla_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  add_executable(${name}_test ${sources})
  flotilla_unite_folders(${name}_test)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name}_test PRIVATE flotilla_test_support ${ARGN})
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${name} TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

flotilla_add_subfolders()
