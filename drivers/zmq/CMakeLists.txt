pkg_check_modules(ZMQ REQUIRED IMPORTED_TARGET GLOBAL libzmq)

flotilla_library(zmq PUBLIC flotilla_messages flotilla_files
  PRIVATE spdlog::spdlog PkgConfig::ZMQ Threads::Threads)
