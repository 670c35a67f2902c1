flotilla_test(web flotilla_web)
flotilla_link_whole(web_test flotilla_planners)
add_dependencies(web_test flotilla)

foreach(suite api browser)
  add_test(NAME web.${suite} COMMAND ${TEST_PYTHON} -B -m unittest -v ${suite}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(web.${suite} PROPERTIES
    LABELS web TIMEOUT 300 ENVIRONMENT FLOTILLA=$<TARGET_FILE:flotilla>)
endforeach()
