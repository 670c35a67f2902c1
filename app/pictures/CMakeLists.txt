pkg_check_modules(RSVG REQUIRED IMPORTED_TARGET GLOBAL librsvg-2.0>=2.52 cairo)

flotilla_library(pictures PUBLIC flotilla_web PRIVATE PkgConfig::RSVG)
flotilla_link_whole(flotilla flotilla_pictures)
