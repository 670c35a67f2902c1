flotilla_library(water PUBLIC flotilla_base)
