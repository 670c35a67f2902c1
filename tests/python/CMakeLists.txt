set(path ${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/build/gymnasium:${PROJECT_SOURCE_DIR}/tests/missions)
set(environment PYTHONPATH=${path} PYTHONDONTWRITEBYTECODE=1 OMP_NUM_THREADS=1
  FLOTILLA_BIN=${PROJECT_BINARY_DIR}/bin FLOTILLA_WERROR=${FLOTILLA_WERROR})
file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider -rs ${suite})
  set_tests_properties(python.${name} PROPERTIES LABELS python TIMEOUT 1800 ENVIRONMENT "${environment}")
endforeach()
