find_package(Eigen3 3.4 REQUIRED NO_MODULE)
pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET GLOBAL libhwy)

flotilla_library(model PUBLIC flotilla_water flotilla_optimise
  PRIVATE Eigen3::Eigen PkgConfig::HIGHWAY)
# Highway includes this file again for each instruction set.
set_source_files_properties(gp/simd.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
