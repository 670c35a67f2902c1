pkg_check_modules(GDAL REQUIRED IMPORTED_TARGET gdal)
find_package(nlohmann_json REQUIRED)

flotilla_library(gis PUBLIC flotilla_water PRIVATE flotilla_files PkgConfig::GDAL nlohmann_json::nlohmann_json)
