# shellcheck shell=bash
# Sourced by tests of a site, in place of launch.sh: users of our own, and an installation that they can read.
# The users exist only in a mount namespace of the test's, so it needs root.
[[ ${OWN_MOUNTS:-} ]] || ! unshare --mount true 2>/dev/null || OWN_MOUNTS=1 exec unshare --mount bash "$0"
# shellcheck source=tests/support/launch.sh
source "$(dirname "${BASH_SOURCE[0]}")/launch.sh"
need_command setpriv
need_cluster

# All have one primary group, as at many sites. Only helen is also of the staff.
chmod 755 "$SCRATCH"
cp /etc/passwd /etc/group "$SCRATCH"
uid=61000
for user in alice bob carol dave helen; do
  echo "$user:x:$((++uid)):61000::$SCRATCH/home/$user:/bin/bash" >>"$SCRATCH/passwd"
  install -d -o $uid -g 61000 -m 700 "$SCRATCH/home/$user"
done
printf '%s\n' people:x:61000: support:x:61999:helen >>"$SCRATCH/group"
chmod 755 "$SCRATCH/home"
chmod 644 "$SCRATCH/passwd" "$SCRATCH/group"
mount --bind "$SCRATCH/passwd" /etc/passwd
mount --bind "$SCRATCH/group" /etc/group

export PREFIX=$SCRATCH/prefix
(umask 022 && cmake --install "$BUILD" --prefix "$PREFIX" >/dev/null)
COLLECTOR=$(find "$PREFIX" -name libcollect.so)
PATH=$PREFIX/bin:$PATH

# as USER COMMAND...: in the user's home.
as() {
  setpriv --reuid "$1" --regid people --init-groups env -C "$SCRATCH/home/$1" HOME="$SCRATCH/home/$1" USER="$1" "${@:2}"
}
export SCRATCH
export -f as

# new_spool [MODE]: sets $SPOOL, made as docs/site.md says.
new_spool() {
  SPOOL=$(mktemp -d -p "$SCRATCH")
  chgrp support "$SPOOL"
  chmod "${1:-3773}" "$SPOOL"
  export SPOOL
}
