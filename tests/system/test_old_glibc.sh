#!/usr/bin/env bash
# The preload follows a job into containers, where a symbol or library that is missing would stop the program.
# A symbol that fails here needs a line in cmake/old_glibc.cmake, or a system call in its place.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
[[ $(uname -m) =~ ^(x86_64|aarch64|ppc64le)$ ]] || skip "glibc 2.17 did not run on this CPU"

step "libcollect.so needs nothing but glibc 2.17"
expect_status 0 "$SOURCE/scripts/check_glibc" 2.17 "$COLLECTOR"
readelf --dynamic "$COLLECTOR" | grep -E 'NEEDED|PATH' >needed
expect_text needed 'libdl\.so\.2'
expect_text needed 'libpthread\.so\.0'
expect_no_text <(grep -Ev '\[(libc|libdl|libpthread|ld[-a-z0-9]*)\.so' needed) .

step "it does not say which file has a function that moved into libc"
readelf --wide --dyn-syms "$COLLECTOR" >symbols
expect_text symbols 'UND dlopen$'
expect_no_text symbols 'UND (dl[a-z]+|pthread_(key_create|once|setspecific|sigmask|mutexattr_[a-z]+))@'

step "the check notices a newer symbol"
echo 'int getentropy(void *, unsigned long); int f(void) { return getentropy(0, 0); }' | cc -shared -fPIC -x c - -o newer.so
expect_status 1 "$SOURCE/scripts/check_glibc" 2.17 newer.so
expect_text "$ERR" "needs GLIBC_2.25: getentropy$"

step "a program of musl, as in Alpine, runs as it does bare"
need_command musl-gcc
musl-gcc -O2 -D_GNU_SOURCE -rdynamic "$SOURCE/tests/programs/any_libc.c" -o any_libc
expect_status 7 ./any_libc
cp "$OUT" bare
expect_text bare "^read back: written$"
LD_PRELOAD=$COLLECTOR expect_status 7 ./any_libc
diff bare "$OUT"
expect_no_text "$ERR" .
