pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)
flotilla_library(outside_planner PUBLIC flotilla_core flotilla_messages PRIVATE PkgConfig::zmq)
