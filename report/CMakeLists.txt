file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(report STATIC ${sources})
target_link_libraries(report PUBLIC analyzer PkgConfig::YAJL)
include(page/embed.cmake OPTIONAL)
