#!/usr/bin/env bash
# What sampling and naming cost a job.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/bench/paired.sh
source "$SOURCE/tests/bench/paired.sh"
HOT=$SOURCE/tests/programs/hot
export RANKSCOPE_OUTPUT=run.db

cc -O2 -D_GNU_SOURCE -I"$SOURCE" "$SOURCE"/{tests/bench/interruptions.c,collector/monitor/sampling/ring.c} \
  "$BUILD/collector/libmonitor_parts.a" -o interruptions
./interruptions

"$BUILD/tests/make_run" --ranks 2000 plain.db
"$BUILD/tests/make_run" --ranks 2000 --samples sampled.db
printf '%-34s %7d bytes per rank\n' "39 functions in the file" $((($(stat -c %s sampled.db) - $(stat -c %s plain.db)) / 2000))

mpicc.mpich -O2 -g -fopenmp -D_GNU_SOURCE -I"$SOURCE" "$HOT/main.c" -o app
awk 'BEGIN { print ".text"; for (i = 0; i < 2000000; i++) printf ".type f%d, %%function\nf%d: nop\n.size f%d, . - f%d\n", i, i, i, i }' >many.s
library=(gcc -O2 -g -shared -fPIC -D_GNU_SOURCE -I"$SOURCE" -DHIDDEN=hidden "$HOT/library.c")
"${library[@]}" -o small.so
"${library[@]}" many.s -Wa,--noexecstack -g0 -o huge.so

unsampled() { RANKSCOPE_SAMPLING=0 launch mpich 1 ./app load "./$LIBRARY.so"; }
sampled() { launch mpich 1 ./app load "./$LIBRARY.so"; }
for case in "small:names of a short job" "huge:among 2 million symbols"; do
  LIBRARY=${case%:*}
  paired 11 unsampled sampled | awk -v title="${case#*:}" '{ printf "%-34s %+7.0f ms (bare %.0f ms)\n", title, $2, $1 }'
  sampled >/dev/null
  rankscope code run.db --format json >code.json
  expect_json code.json 'any(.functions[]; .name == "hidden")'
done
