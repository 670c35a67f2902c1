# Each is built as a user's would be: one file, against the public headers alone.
foreach(plugin circle_behaviour trough_planner)
  add_library(${plugin} MODULE ${plugin}.cpp)
  target_link_libraries(${plugin} PRIVATE Flotilla::planner_api)
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()
