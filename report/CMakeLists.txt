file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(report STATIC ${sources})
target_link_libraries(report PUBLIC analyzer PkgConfig::YAJL)

# The page's script and style are their files one after another. Print rules override the rest, so they go last.
file(GLOB scripts CONFIGURE_DEPENDS page/*/*.js)
embed_text(report page_script ${scripts} page/blocks.js page/frame.js page/main.js)
file(GLOB styles CONFIGURE_DEPENDS page/style/*.css)
embed_text(report page_style ${styles} page/print.css)
embed_text(report page_html page/page.html)
