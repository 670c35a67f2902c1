find_package(nlohmann_json REQUIRED)
flotilla_test(map flotilla_table nlohmann_json::nlohmann_json)
add_dependencies(map_test flotilla)
