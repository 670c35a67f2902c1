flotilla_library(onboard EXCLUDE main.cpp PUBLIC flotilla_shell flotilla_mavlink flotilla_sensors)

add_executable(flotilla-boat main.cpp)
# A plug-in's behaviour uses the code that the program exports.
set_target_properties(flotilla-boat PROPERTIES ENABLE_EXPORTS ON)
flotilla_link_whole(flotilla-boat flotilla_onboard flotilla_base flotilla_water)
