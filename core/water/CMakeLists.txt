find_package(Boost REQUIRED)
pkg_check_modules(GEOS REQUIRED IMPORTED_TARGET geos>=3.10)
find_library(GEOGRAPHICLIB NAMES GeographicLib Geographic REQUIRED)

flotilla_library(water PUBLIC flotilla_base
  PRIVATE Boost::headers PkgConfig::GEOS ${GEOGRAPHICLIB} Threads::Threads)
