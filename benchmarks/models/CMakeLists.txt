# Lakes, fields and surveys, which the model's tests use too.
flotilla_library(scenes SOURCES scenes.cpp PUBLIC flotilla_model PRIVATE flotilla_gis)

add_executable(model_accuracy accuracy.cpp)
add_executable(model_timing timing.cpp)
target_link_libraries(model_accuracy PRIVATE flotilla_scenes)
target_link_libraries(model_timing PRIVATE flotilla_scenes)
flotilla_link_whole(model_timing flotilla_planners)
add_executable(sensor_faults sensor_faults.cpp)
target_link_libraries(sensor_faults PRIVATE flotilla_analysis flotilla_config)
flotilla_link_whole(sensor_faults flotilla_planners)
set_target_properties(model_accuracy model_timing sensor_faults PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/bin)
