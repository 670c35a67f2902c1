pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
find_package(OpenSSL REQUIRED)
find_program(ESBUILD esbuild REQUIRED)
find_path(LEAFLET_DIR leaflet.min.js PATHS /usr/share/javascript/leaflet NO_CMAKE_FIND_ROOT_PATH REQUIRED)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS page/*)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
add_custom_command(OUTPUT ${bundle}/page_text.cpp
  COMMAND ${ESBUILD} page/main.ts page/style.css --bundle --minify --target=es2020
    --log-level=warning --outdir=${bundle}
  COMMAND ${CMAKE_COMMAND} -DBUNDLE=${bundle} -DLEAFLET=${LEAFLET_DIR} -P embed_page.cmake
  DEPENDS ${page_sources} embed_page.cmake ${LEAFLET_DIR}/leaflet.min.js
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Bundling the web page" VERBATIM)

flotilla_library(web SOURCES page.cpp data/*.cpp live/*.cpp report/*.cpp
  PUBLIC flotilla_app PRIVATE PkgConfig::MICROHTTPD OpenSSL::Crypto)
target_sources(flotilla_web PRIVATE ${bundle}/page_text.cpp)
flotilla_link_whole(flotilla flotilla_web)
