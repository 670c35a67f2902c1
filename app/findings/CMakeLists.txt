find_package(Eigen3 3.4 REQUIRED NO_MODULE)

flotilla_library(findings PUBLIC flotilla_app PRIVATE Eigen3::Eigen)

# These spend no time worth saving, and their libraries are slow to optimise.
set_source_files_properties(findings_file.cpp outputs.cpp scorers.cpp PROPERTIES COMPILE_OPTIONS -O0)

flotilla_link_whole(flotilla flotilla_findings)
