# How all of the project's C is compiled.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an install, so relative paths between the pieces hold in both.
set(RANKSCOPE_LIBDIR lib CACHE STRING "Library directory, relative to the prefix")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${RANKSCOPE_LIBDIR})

# The allocation model is specified with one rounding per operation, hence no fused multiply-add.
add_compile_options(-Wall -Wextra -Wconversion -ffp-contract=off $<$<BOOL:${RANKSCOPE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE RANKSCOPE_VERSION="${PROJECT_VERSION}" RANKSCOPE_LIBDIR="${RANKSCOPE_LIBDIR}")
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
include_directories(${root} ${PROJECT_BINARY_DIR}/generated)
if(RANKSCOPE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
