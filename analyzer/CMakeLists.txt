file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(analyzer STATIC ${sources})
target_link_libraries(analyzer PUBLIC launchers schema PkgConfig::YAML ${CMAKE_DL_LIBS} m)
