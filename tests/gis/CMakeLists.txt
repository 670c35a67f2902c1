flotilla_test(gis flotilla_gis)
