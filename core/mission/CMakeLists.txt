flotilla_library(mission PUBLIC flotilla_land)
