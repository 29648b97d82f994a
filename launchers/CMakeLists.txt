# Whoever uses more than signs.h links base too. libcollect.so does not: --gc-sections drops the rest.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(launchers STATIC ${sources})
target_compile_options(launchers PRIVATE -ffunction-sections -fdata-sections)
