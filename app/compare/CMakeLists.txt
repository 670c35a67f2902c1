flotilla_library(compare PUBLIC flotilla_app)
flotilla_link_whole(flotilla flotilla_compare)

# These spend no time worth saving, and their libraries are slow to optimise.
set_source_files_properties(results/statistics.cpp trials/trial_log.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
