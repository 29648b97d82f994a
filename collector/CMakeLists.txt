# On its own (cmake -S collector) this builds libcollect.so alone, which needs only a C compiler: for a
# cross-build whose modules come from the target's own libraries.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.18)
  include(../cmake/version.cmake)
  project(collector VERSION ${RANKSCOPE_VERSION} LANGUAGES C)
  include(../cmake/compiler.cmake)
  add_subdirectory(../launchers launchers)
  set(PAPI_FOUND TRUE)
elseif(RANKSCOPE_PAPI)
  pkg_check_modules(PAPI IMPORTED_TARGET papi)
endif()

if(NOT RANKSCOPE_SANITIZE)
  file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c mpi/*.c node/*.c openmp/*.c threads/*.c)
  list(FILTER sources EXCLUDE REGEX in_module)
  add_library(collect SHARED ${sources} ../base/error.c ../schema/run/run.c ../schema/run/tables.c)
  target_compile_definitions(collect PRIVATE RANKSCOPE_HAS_PAPI=$<BOOL:${PAPI_FOUND}>)
  # The wrappers' cost is the product's, whatever the build type.
  target_compile_options(collect PRIVATE -O2 -fno-stack-protector -ffunction-sections)
  set_source_files_properties(mpi/wrappers.c PROPERTIES COMPILE_OPTIONS -g1)
  # Bound at once: a lazy binding saves all vector registers, and may come on a thread with a tiny stack.
  target_link_options(collect PRIVATE LINKER:--gc-sections,--no-undefined,-z,nodelete,-z,now)
  target_link_libraries(collect PRIVATE launchers Threads::Threads ${CMAKE_DL_LIBS})
  install(TARGETS collect LIBRARY DESTINATION ${RANKSCOPE_LIBDIR})
endif()
if(NOT TARGET schema)
  return()
endif()

# The parts that need no MPI job, for the recorder and for unit tests.
file(GLOB sources CONFIGURE_DEPENDS recorder/*.c)
list(FILTER sources EXCLUDE REGEX "recorder\\.c")
add_library(collector_parts STATIC ${sources} base/procfs.c base/clock.c node/wire.c timeline.c)
target_link_libraries(collector_parts PUBLIC launchers schema)

function(add_module name)
  add_library(${name} MODULE ${ARGN} base/in_module.c)
  # A site's hwloc, SQLite or PAPI may not be on the loader's path of the compute nodes.
  set_target_properties(${name} PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rankscope)
  target_link_options(${name} PRIVATE LINKER:--no-undefined,--as-needed)
  install(TARGETS ${name} LIBRARY DESTINATION ${RANKSCOPE_LIBDIR}/rankscope)
  add_dependencies(collect ${name})
endfunction()

if(NOT RANKSCOPE_SANITIZE)
  add_module(recorder recorder/recorder.c)
  target_link_libraries(recorder PRIVATE collector_parts)
  if(PAPI_FOUND)
    add_module(counters counters/papi.c counters/perf_open.c)
    target_link_libraries(counters PRIVATE PkgConfig::PAPI)
  endif()
endif()
