# On its own (cmake -S collector) this builds libcollect.so alone, which needs only a C compiler: for a
# cross-build whose monitor is built with the target's own libraries.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.18)
  include(../cmake/version.cmake)
  project(collector VERSION ${RANKSCOPE_VERSION} LANGUAGES C)
  include(../cmake/compiler.cmake)
  add_subdirectory(../launchers launchers)
endif()

file(GLOB shared CONFIGURE_DEPENDS shared/*.c)
if(NOT RANKSCOPE_SANITIZE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS rank/*.c)
  add_library(collect SHARED ${sources} ${shared} ../base/error.c)
  # The wrappers' cost is the product's, whatever the build type, and dlsym() must end in a jump.
  target_compile_options(collect PRIVATE -O2 -foptimize-sibling-calls -fno-stack-protector -ffunction-sections
    -fno-lto -include collector/rank/old_glibc.h)
  set_source_files_properties(rank/mpi/wrappers.c PROPERTIES COMPILE_OPTIONS -g1)
  # Bound at once: a lazy binding saves all vector registers, and may come on a thread with a tiny stack.
  target_link_options(collect PRIVATE LINKER:--gc-sections,--no-undefined,-z,nodelete,-z,now)
  # A glibc before 2.34 has some of its functions in these two.
  target_link_libraries(collect PRIVATE launchers -Wl,--no-as-needed -l:libpthread.so.0 -l:libdl.so.2)
  install(TARGETS collect LIBRARY DESTINATION ${RANKSCOPE_LIBDIR})
endif()
if(NOT TARGET schema)
  return()
endif()

if(RANKSCOPE_PAPI)
  pkg_check_modules(PAPI IMPORTED_TARGET papi)
endif()

# All of the monitor but its main(), for unit tests too.
set(papi_sources monitor/counters/papi.c monitor/counters/perf_open.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} monitor/*.c)
list(REMOVE_ITEM sources monitor/main.c ${papi_sources})
add_library(monitor_parts STATIC ${sources} ${shared})
target_compile_definitions(monitor_parts PRIVATE RANKSCOPE_HAS_PAPI=$<BOOL:${PAPI_FOUND}>)
target_link_libraries(monitor_parts PUBLIC launchers schema ${CMAKE_DL_LIBS})
if(RANKSCOPE_SANITIZE)
  return()
endif()

function(place_beside_collector name)
  set(directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rankscope)
  # A site's hwloc, SQLite or PAPI may not be on the loader's path of the compute nodes.
  set_target_properties(${name} PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON
    LIBRARY_OUTPUT_DIRECTORY ${directory} RUNTIME_OUTPUT_DIRECTORY ${directory})
  target_link_options(${name} PRIVATE LINKER:--no-undefined,--as-needed)
  install(TARGETS ${name} DESTINATION ${RANKSCOPE_LIBDIR}/rankscope)
  add_dependencies(collect ${name})
endfunction()

add_executable(rankscope-monitor monitor/main.c)
target_link_libraries(rankscope-monitor monitor_parts)
place_beside_collector(rankscope-monitor)
pkg_check_modules(LIBDW IMPORTED_TARGET libdw>=0.171 libelf)
if(LIBDW_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS names/*.c)
  add_executable(rankscope-names ${sources} monitor/code/plain_name.c)
  target_link_libraries(rankscope-names PkgConfig::LIBDW ${CMAKE_DL_LIBS})
  place_beside_collector(rankscope-names)
else()
  message(WARNING "Without libdw of elfutils, runs will have modules and offsets but no names of functions.")
endif()
if(PAPI_FOUND)
  add_library(counters MODULE ${papi_sources})
  target_link_libraries(counters PRIVATE PkgConfig::PAPI ${CMAKE_DL_LIBS})
  place_beside_collector(counters)
endif()
