flotilla_protos(memory_protos ${PROJECT_BINARY_DIR}/generated_planners)
flotilla_library(planners EXCLUDE ^behaviours/ PUBLIC flotilla_core PRIVATE flotilla_memory_protos)
# Planners that users add here need not know each other's names.
file(GLOB loose_sources *.cpp)
set_source_files_properties(${loose_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Whatever runs a boat links every behaviour, as nothing refers to one that registers itself.
flotilla_library(behaviours SOURCES behaviours/*.cpp PUBLIC flotilla_level flotilla_water)
target_link_options(flotilla_behaviours INTERFACE
  "LINKER:--whole-archive,$<TARGET_FILE:flotilla_behaviours>,--no-whole-archive")
