# Lakes, fields and surveys, which the model's tests use too.
flotilla_library(scenes SOURCES scenes.cpp PUBLIC flotilla_model PRIVATE flotilla_gis)

add_executable(model_accuracy accuracy.cpp)
target_link_libraries(model_accuracy PRIVATE flotilla_scenes)
set_target_properties(model_accuracy PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/bin)
