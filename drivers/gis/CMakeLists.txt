flotilla_library(gis PUBLIC flotilla_water)
