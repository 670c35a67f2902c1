flotilla_library(land PUBLIC flotilla_water)
