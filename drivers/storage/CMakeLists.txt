find_package(SQLite3 REQUIRED)

flotilla_library(files SOURCES files.cpp PUBLIC flotilla_base)
flotilla_library(spec_cache SOURCES spec_cache.cpp PUBLIC flotilla_messages flotilla_files)
flotilla_library(sqlite EXCLUDE "files.cpp|spec_cache.cpp" PUBLIC flotilla_messages flotilla_files PRIVATE SQLite::SQLite3)
