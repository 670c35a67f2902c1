find_package(Eigen3 3.4 REQUIRED NO_MODULE)
pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET libhwy)

flotilla_test(model flotilla_scenes Eigen3::Eigen PkgConfig::HIGHWAY)
