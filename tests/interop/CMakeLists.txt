add_executable(mavlink_echo mavlink_echo.cpp)
target_link_libraries(mavlink_echo PRIVATE flotilla_mavlink)
set_target_properties(mavlink_echo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

foreach(name codec missions)
  add_test(NAME interop.${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
  set_tests_properties(interop.${name} PROPERTIES
    LABELS interop TIMEOUT 600 ENVIRONMENT FLOTILLA_BUILD=${PROJECT_BINARY_DIR})
endforeach()

foreach(name fleet missions route)
  add_test(NAME sitl.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-sitl ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
  set_tests_properties(sitl.${name} PROPERTIES
    LABELS sitl TIMEOUT 1200 SKIP_RETURN_CODE 77 ENVIRONMENT FLOTILLA_BUILD=${PROJECT_BINARY_DIR})
endforeach()
