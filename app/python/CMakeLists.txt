if(NOT PROJECT_IS_TOP_LEVEL OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_program(Python_EXECUTABLE python3 HINTS /usr/bin) # The one that sees the system's packages.
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
find_path(PYBIND11_DIR pybind11/pybind11.h)
if(NOT Python_FOUND OR NOT PYBIND11_DIR)
  if(FLOTILLA_TESTS OR FLOTILLA_WHEEL)
    message(FATAL_ERROR "The Python module needs the packages in scripts/packages/python.txt")
  endif()
  message(STATUS "The Python module is left out: it needs scripts/packages/python.txt")
  return()
endif()

flotilla_library(python EXCLUDE ^module.cpp PUBLIC flotilla_chaos flotilla_compare flotilla_map flotilla_outside_planner)

set(package ${PROJECT_BINARY_DIR}/python/flotilla)
Python_add_library(python_module MODULE WITH_SOABI module.cpp)
set_target_properties(python_module PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(python_module SYSTEM PRIVATE ${PYBIND11_DIR})
target_link_libraries(python_module PRIVATE flotilla_python)
# It spends no time worth saving, and pybind11 is slow to optimise.
target_compile_options(python_module PRIVATE -O0 -fvisibility=hidden)

# The module has the same planners and outputs as the program, once every folder has added its own.
function(flotilla_link_python_module)
  get_target_property(libraries flotilla FLOTILLA_WHOLE_LIBRARIES)
  flotilla_link_whole(python_module ${libraries})
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL flotilla_link_python_module)

file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/flotilla/*.py
  ${PROJECT_SOURCE_DIR}/python/flotilla/*.pyi ${PROJECT_SOURCE_DIR}/python/flotilla/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# Debian's Python looks here under both /usr and /usr/local.
set(version ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
set(destination lib/python${version}/dist-packages/flotilla)
install(TARGETS python_module DESTINATION ${destination} COMPONENT python)
install(FILES ${files} DESTINATION ${destination} COMPONENT python)
set_property(GLOBAL PROPERTY FLOTILLA_PYTHON_VERSION ${version})
