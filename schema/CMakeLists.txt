file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(schema STATIC ${sources})
embed_text(schema schema_views_sql file/views.sql)
target_link_libraries(schema PUBLIC base PkgConfig::SQLITE Threads::Threads)
