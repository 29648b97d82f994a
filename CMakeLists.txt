cmake_minimum_required(VERSION 3.18)
include(cmake/version.cmake)
project(rankscope VERSION ${RANKSCOPE_VERSION} LANGUAGES C
  DESCRIPTION "Where an MPI job ran, how evenly, and what it wasted")

option(BUILD_TESTING "Build the tests and the MPI samples" ON)
option(RANKSCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(RANKSCOPE_SANITIZE "Build the command and its unit tests with ASan and UBSan; no collector" OFF)
option(RANKSCOPE_PAPI "Read counters with PAPI, if it is installed" ON)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/embed.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.1)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.26)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
# METIS has no file for pkg-config.
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

foreach(part base launchers schema analyzer report cli collector packaging)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(samples)
  add_subdirectory(tests)
endif()
