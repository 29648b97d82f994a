#!/usr/bin/env bash
# Times `rankscope placement --emit-map` on a 3-D stencil of 100,000 ranks on 1,000 nodes. Fails at 10 s.
# With RANKS=1000000 it only measures.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

RANKS=${RANKS:-100000} TARGET_S=10

"$BUILD/tests/make_run" --ranks "$RANKS" --slow 5 run.db
expect_status 0 command time -f '%e %M' -o usage rankscope placement run.db --emit-map openmpi -o ranks.map
read -r seconds kib <usage
echo "rank map: $RANKS ranks in $seconds s and $((kib * 1024 / 1000000)) MB"
sed -n 's/^rankscope: \(.*left its node\)/\1/p' "$ERR"
((RANKS > 100000 || ${seconds%.*} < TARGET_S)) || fail "over $TARGET_S s"
