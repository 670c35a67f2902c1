flotilla_test(soil)
flotilla_link_whole(soil_test flotilla_planners)

add_test(NAME soil.missions COMMAND ${TEST_PYTHON} -B -m pytest -q -p no:cacheprovider -rs
  ${CMAKE_CURRENT_SOURCE_DIR}/test_soil_missions.py)
set_tests_properties(soil.missions PROPERTIES LABELS soil TIMEOUT 900
  ENVIRONMENT "FLOTILLA_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/missions")
