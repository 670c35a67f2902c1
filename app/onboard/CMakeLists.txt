flotilla_library(onboard EXCLUDE main.cpp PUBLIC flotilla_shell flotilla_mavlink flotilla_sensors)

add_executable(flotilla-boat main.cpp)
flotilla_link_whole(flotilla-boat flotilla_onboard)
