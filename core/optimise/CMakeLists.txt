flotilla_library(optimise PUBLIC flotilla_base)
