include(GNUInstallDirs)

install(TARGETS flotilla-boat COMPONENT boat)
if(NOT FLOTILLA_BOAT_ONLY)
  include(cmake/install_shore.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Two packages, so that a boat need not install GDAL.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
if(FLOTILLA_BOAT_ONLY)
  set(CPACK_COMPONENTS_ALL boat) # Or a lone component would be packed under the project's name.
endif()
set(CPACK_DEBIAN_SHORE_PACKAGE_NAME flotilla)
set(CPACK_DEBIAN_BOAT_PACKAGE_NAME flotilla-boat)
set(CPACK_DEBIAN_SHORE_PACKAGE_SUGGESTS "libfmt-dev, libexpected-dev")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PACKAGE_CONTACT "The Flotilla maintainers")
set(CPACK_STRIP_FILES ON)
include(CPack)
