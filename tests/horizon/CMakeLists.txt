flotilla_test(horizon)
target_sources(horizon_test PRIVATE ../planners/fleet_loop.cpp)
flotilla_link_whole(horizon_test flotilla_planners)
