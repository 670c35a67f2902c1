flotilla_protos(protos ${PROJECT_BINARY_DIR}/generated)
flotilla_library(messages PUBLIC flotilla_protos flotilla_land flotilla_level flotilla_mission)
