# Joins this directory's sources into one page, and compiles it into `report` as html_page[].
# The scripts become a single module: imports are dropped, so top-level names must differ between files.
set(page ${CMAKE_CURRENT_LIST_DIR})

if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB page_sources CONFIGURE_DEPENDS ${page}/*.html ${page}/*.css ${page}/*.js)
  add_custom_command(OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/page.html VERBATIM
    DEPENDS ${page_sources} ${CMAKE_CURRENT_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/page.html -P ${CMAKE_CURRENT_LIST_FILE})
  embed_text(report html_page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
  return()
endif()

cmake_minimum_required(VERSION 3.18)

# Every file that matches, with `last` at the end.
function(join result pattern last)
  file(GLOB files ${page}/${pattern})
  list(REMOVE_ITEM files ${page}/${last})
  set(joined "")
  foreach(file ${files} ${page}/${last})
    file(READ ${file} text)
    string(APPEND joined "\n${text}")
  endforeach()
  string(REGEX REPLACE "\nimport [^;]*;" "" joined "${joined}")
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

# The Content-Security-Policy admits the script and the style by SHA-256, in base 64.
function(policy_hash result text)
  set(digits ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(hash "")
  foreach(bit RANGE 0 252 6)
    math(EXPR start "${bit} / 4")
    string(SUBSTRING "${hex}0" ${start} 2 byte)
    math(EXPR value "(0x${byte} >> (2 - ${bit} % 4)) & 63")
    string(SUBSTRING ${digits} ${value} 1 digit)
    string(APPEND hash ${digit})
  endforeach()
  set(${result} "${hash}=" PARENT_SCOPE)
endfunction()

join(style *.css print.css)
join(script *.js main.js)
policy_hash(style_hash "${style}")
policy_hash(script_hash "${script}")
file(READ ${page}/page.html template)
string(CONFIGURE "${template}" html @ONLY)
file(WRITE ${OUTPUT} "${html}")
