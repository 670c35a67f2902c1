flotilla_library(serial PUBLIC flotilla_base)
