# Built as a user's would be: one file, against the public headers alone.
add_library(circle_behaviour MODULE circle_behaviour.cpp)
target_link_libraries(circle_behaviour PRIVATE Flotilla::planner_api)
set_target_properties(circle_behaviour PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
