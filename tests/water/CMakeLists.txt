flotilla_test(water flotilla_water)
