find_package(Eigen3 3.4 REQUIRED NO_MODULE)

flotilla_library(level PUBLIC flotilla_base PRIVATE Eigen3::Eigen)
