pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(LIBXML2 REQUIRED IMPORTED_TARGET libxml-2.0)
find_library(LIBCSV csv REQUIRED)

flotilla_library(table PUBLIC flotilla_gis
  PRIVATE flotilla_mavlink flotilla_sensors flotilla_spec_cache PkgConfig::ICU PkgConfig::LIBXML2 ${LIBCSV})
