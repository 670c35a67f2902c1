find_package(SQLite3 REQUIRED)

flotilla_library(files SOURCES files.cpp PUBLIC flotilla_base)
flotilla_library(sqlite EXCLUDE files.cpp PUBLIC flotilla_messages flotilla_files PRIVATE SQLite::SQLite3)
