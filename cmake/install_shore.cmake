include(CMakePackageConfigHelpers)

# A user's planner is a module that `flotilla` loads. It needs only headers: the program itself
# exports the code behind them.
add_library(flotilla_planner_api INTERFACE)
add_library(Flotilla::planner_api ALIAS flotilla_planner_api)
set_target_properties(flotilla_planner_api PROPERTIES EXPORT_NAME planner_api)
target_compile_features(flotilla_planner_api INTERFACE cxx_std_20)
target_include_directories(flotilla_planner_api INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/flotilla>)
target_link_libraries(flotilla_planner_api INTERFACE fmt::fmt tl::expected)
set_target_properties(fmt::fmt tl::expected PROPERTIES IMPORTED_GLOBAL ON)
set_target_properties(flotilla PROPERTIES ENABLE_EXPORTS ON)
flotilla_link_whole(flotilla flotilla_base flotilla_water flotilla_model flotilla_optimise)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME shore)
set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/Flotilla)
write_basic_package_version_file(FlotillaConfigVersion.cmake COMPATIBILITY ExactVersion)
install(TARGETS flotilla)
install(TARGETS flotilla_planner_api EXPORT FlotillaTargets)
install(EXPORT FlotillaTargets NAMESPACE Flotilla:: DESTINATION ${config_dir})
install(FILES cmake/FlotillaConfig.cmake ${PROJECT_BINARY_DIR}/FlotillaConfigVersion.cmake
  DESTINATION ${config_dir})
install(DIRECTORY core planners DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/flotilla
  FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY docs examples python DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/flotilla
  PATTERN __pycache__ EXCLUDE)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/flotilla)
