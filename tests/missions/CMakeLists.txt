# These drive the built programs from outside, and check them with other people's libraries.
file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME missions.${name}
    COMMAND ${TEST_PYTHON} -B -m pytest -q -p no:cacheprovider -rs ${suite})
  set_tests_properties(missions.${name} PROPERTIES LABELS missions TIMEOUT 900
    ENVIRONMENT FLOTILLA_BIN=${PROJECT_BINARY_DIR}/bin SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
