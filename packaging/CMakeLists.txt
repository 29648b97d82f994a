# What is installed beside the programs, and the packages. Nothing here names the prefix, so it can be moved.
configure_file(rankscope.1.in rankscope.1 @ONLY)
configure_file(modulefile.in modulefile @ONLY)
configure_file(site/modulefile.in site-modulefile @ONLY)
configure_file(site/task-prolog.in task-prolog @ONLY)
file(ARCHIVE_CREATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/rankscope.1.gz
  PATHS ${CMAKE_CURRENT_BINARY_DIR}/rankscope.1 FORMAT raw COMPRESSION GZip)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rankscope.1.gz DESTINATION share/man/man1)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME rankscope)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/rankscope RENAME ${PROJECT_VERSION})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/site-modulefile DESTINATION share/modulefiles/rankscope-site
  RENAME ${PROJECT_VERSION})
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/task-prolog DESTINATION share/rankscope)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/rankscope RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/rankscope OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/samples/scenarios DESTINATION share/doc/rankscope)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The rankscope authors")
set(CPACK_PACKAGE_CONTACT "The rankscope authors" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "A preloaded library records any dynamically linked MPI job in one SQLite file.
The rankscope command reads it and shows placement, load balance, granted
against used resources, and what to change.")
set(CPACK_PACKAGE_FILE_NAME rankscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

# The .deb installs under /usr, and the loader searches /usr/lib: so the bare name libcollect.so works.
# It depends on the libraries that the programs link, and on no MPI.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
