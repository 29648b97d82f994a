#!/usr/bin/env bash
# libcollect.so builds for aarch64 with a compiler and libc alone, and exports what the native one does.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"

need_command aarch64-linux-gnu-gcc
expect_status 0 cmake -S "$SOURCE/collector" -B arm -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DRANKSCOPE_WERROR=ON
expect_status 0 cmake --build arm --parallel "$(nproc)"
library=$(find arm -name libcollect.so)

readelf --file-header --dynamic "$library" >elf
expect_text elf "Machine: +AArch64"
expect_no_text <(grep NEEDED elf | grep -Ev 'libc\.so|libdl|libpthread|ld-linux') .
"$SOURCE/scripts/check_glibc" 2.17 "$library"

exports() {
  readelf --wide --dyn-syms "$1" | awk '$4 == "FUNC" && $7 != "UND" { print $8 }' | sort
}
expect_text <(exports "$library") '^MPI_Init$'
diff <(exports "$library") <(exports "$COLLECTOR")
