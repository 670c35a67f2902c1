flotilla_test(web flotilla_web)
flotilla_link_whole(web_test flotilla_planners)
add_dependencies(web_test flotilla)

# add_web_test(NAME BROWSER tests...): tests as unittest names them.
function(add_web_test name browser)
  add_test(NAME web.${name} COMMAND ${TEST_PYTHON} -B -m unittest -v ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(web.${name} PROPERTIES LABELS web TIMEOUT 400
    ENVIRONMENT "FLOTILLA=$<TARGET_FILE:flotilla>;FLOTILLA_BROWSER=${browser}")
endfunction()

foreach(suite api browser live_page map report)
  add_web_test(${suite} chromium ${suite}_test)
endforeach()

find_program(FIREFOX firefox-esr) # Ubuntu has no such package.
if(FIREFOX)
  add_web_test(firefox firefox live_page_test.EndTest live_page_test.LinkTest
    live_page_test.CommandTest.test_areas_are_drawn_and_lifted map_test report_test.PrintTest)
endif()
