# link_for_old_glibc(TARGET): lets a library load under a glibc that is older than the one it is built with.
#
# These functions moved into libc.so.6 in glibc 2.32 to 2.34. A reference with a version also names the file,
# and a loader before 2.30 stops the program if the function is in another. So they are linked against a
# stand-in for libdl.so.2 that has no versions, and found at run time wherever they are.
function(link_for_old_glibc target)
  set(moved dladdr dlclose dlerror dlopen dlvsym
    pthread_getspecific pthread_key_create pthread_once pthread_setspecific pthread_sigmask pthread_mutex_trylock
    pthread_attr_getstack pthread_getattr_np pthread_mutexattr_init pthread_mutexattr_setpshared pthread_mutexattr_setrobust)
  list(TRANSFORM moved REPLACE ".+" "void \\0(void) {}")
  list(JOIN moved "\n" source)
  file(CONFIGURE OUTPUT stand_in/dl.c CONTENT "${source}\n")
  add_library(stand_in SHARED ${CMAKE_CURRENT_BINARY_DIR}/stand_in/dl.c)
  set_target_properties(stand_in PROPERTIES OUTPUT_NAME dl SOVERSION 2 C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_in)

  # With no RPATH, which would lead the loader to the stand-in itself.
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH "" INSTALL_RPATH_USE_LINK_PATH OFF)
  target_link_libraries(${target} PRIVATE -Wl,--no-as-needed stand_in -l:libpthread.so.0)
  target_compile_options(${target} PRIVATE -include collector/rank/old_glibc.h)
endfunction()
