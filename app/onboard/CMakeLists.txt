flotilla_library(onboard EXCLUDE "main.cpp|commands/" PUBLIC flotilla_shell flotilla_mavlink flotilla_sensors)
flotilla_library(onboard_commands SOURCES commands/*.cpp PUBLIC flotilla_onboard)

add_executable(flotilla-boat main.cpp)
# A plug-in's behaviour uses the code that the program exports.
set_target_properties(flotilla-boat PROPERTIES ENABLE_EXPORTS ON)
flotilla_link_whole(flotilla-boat flotilla_onboard_commands flotilla_base flotilla_water)
