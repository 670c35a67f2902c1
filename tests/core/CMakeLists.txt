flotilla_test(core flotilla_base)
