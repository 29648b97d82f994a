pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC $<IF:$<TARGET_EXISTS:report>,report,analyzer> monitor_parts PkgConfig::CUNIT)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Each unit/test_*.c is a test; each tools/*.c a program that tests and benchmarks call.
file(GLOB sources CONFIGURE_DEPENDS unit/test_*.c tools/*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} test_support)
  if(name MATCHES "^test_(.*)")
    add_test(NAME unit.${CMAKE_MATCH_1} COMMAND ${name})
    set_tests_properties(unit.${CMAKE_MATCH_1} PROPERTIES LABELS unit TIMEOUT 300 SKIP_RETURN_CODE 77)
  endif()
endforeach()

# commands/ needs no MPI and also runs under the sanitizers. The others want the machine to themselves.
set(suites commands)
if(NOT RANKSCOPE_SANITIZE)
  list(APPEND suites system browser)
endif()
foreach(suite ${suites})
  file(GLOB scripts CONFIGURE_DEPENDS ${suite}/test_*.sh)
  foreach(script ${scripts})
    string(REGEX REPLACE ".*/test_(.*)\\.sh" "${suite}.\\1" name ${script})
    add_test(NAME ${name} COMMAND bash ${script})
    set_tests_properties(${name} PROPERTIES LABELS ${suite} TIMEOUT 900 SKIP_RETURN_CODE 77
      ENVIRONMENT BUILD=${PROJECT_BINARY_DIR} RUN_SERIAL $<NOT:$<STREQUAL:${suite},commands>>)
  endforeach()
endforeach()
