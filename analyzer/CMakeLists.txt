file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(analyzer STATIC ${sources})
target_link_libraries(analyzer PUBLIC launchers schema PkgConfig::YAML ${METIS_LIBRARY} ${CMAKE_DL_LIBS} m)
target_include_directories(analyzer SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
