flotilla_library(planners PUBLIC flotilla_core)
