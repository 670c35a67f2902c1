pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)
find_library(LIBCSV csv REQUIRED)

flotilla_library(table PUBLIC flotilla_gis PRIVATE PkgConfig::ICU ${LIBCSV})
