flotilla_library(compare PUBLIC flotilla_pictures)
flotilla_link_whole(flotilla flotilla_compare)

# These spend no time worth saving, and their libraries are slow to optimise.
set_source_files_properties(results/reports.cpp results/statistics.cpp results/verdict_text.cpp
  trials/trial_log.cpp PROPERTIES COMPILE_OPTIONS -O0)
