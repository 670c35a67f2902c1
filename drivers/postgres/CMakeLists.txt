pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)

flotilla_library(postgres PUBLIC flotilla_messages PRIVATE PkgConfig::LIBPQ)
