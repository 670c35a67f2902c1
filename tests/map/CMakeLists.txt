find_package(nlohmann_json REQUIRED)
flotilla_test(map flotilla_table nlohmann_json::nlohmann_json)
add_dependencies(map_test flotilla)

add_test(NAME map.soundness COMMAND ${TEST_PYTHON} -B -m pytest -q -p no:cacheprovider -rs
  ${CMAKE_CURRENT_SOURCE_DIR}/test_sound_maps.py)
set_tests_properties(map.soundness PROPERTIES LABELS map TIMEOUT 900
  ENVIRONMENT "FLOTILLA_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/missions")
