flotilla_test(gis flotilla_gis)
add_dependencies(gis_test flotilla)
