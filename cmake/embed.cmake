# embed_text(TARGET NAME FILE...) compiles the files, one after another, into TARGET as `const char NAME[]` with
# a closing NUL. `const unsigned char NAME_sha256[32]` is the digest of that text.
function(embed_text target name)
  foreach(file ${ARGN})
    get_filename_component(file ${file} ABSOLUTE)
    list(APPEND inputs ${file})
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.c)
  add_custom_command(OUTPUT ${source} DEPENDS ${inputs} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E cat ${inputs} > ${source}.txt
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${source})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${OUTPUT}.txt hex HEX)
  file(SHA256 ${OUTPUT}.txt digest)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(REGEX REPLACE "(..)" "0x\\1," digest "${digest}")
  file(WRITE ${OUTPUT} "const char ${NAME}[] = \"${bytes}\";\nconst unsigned char ${NAME}_sha256[] = { ${digest} };\n")
endif()
