cmake_minimum_required(VERSION 3.18)
project(rankscope VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Where an MPI job ran, how evenly, and what it wasted")

option(BUILD_TESTING "Build the tests and the MPI samples" ON)
option(RANKSCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(RANKSCOPE_SANITIZE "Build the command and its unit tests with ASan and UBSan; no collector" OFF)
option(RANKSCOPE_PAPI "Read counters with PAPI, if it is installed" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/embed.cmake)

# The build tree has the layout of an install, so relative paths between the pieces hold in both.
set(RANKSCOPE_LIBDIR lib CACHE STRING "Library directory, relative to the prefix")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${RANKSCOPE_LIBDIR})

# The allocation model is specified with one rounding per operation, hence no fused multiply-add.
add_compile_options(-Wall -Wextra -Wconversion -ffp-contract=off $<$<BOOL:${RANKSCOPE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE RANKSCOPE_VERSION="${PROJECT_VERSION}" RANKSCOPE_LIBDIR="${RANKSCOPE_LIBDIR}")
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
if(RANKSCOPE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.1)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.36)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)

foreach(part schema analyzer report cli collector packaging)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(samples)
  add_subdirectory(tests)
endif()
