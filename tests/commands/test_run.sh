#!/usr/bin/env bash
# What `rankscope run` hands to each launcher, and that a shell cannot tell it from the bare job.
# The launchers are scripts that print their arguments; system/test_run.sh has the real ones.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

# An installation whose collector is empty, as a sanitizer build has none.
PREFIX=$(pwd -P)/prefix
OURS=$PREFIX/lib/libcollect.so THEIRS=$PREFIX/lib/libtheirs.so
mkdir -p "$PREFIX"/{bin,lib}
cp "$BUILD/bin/rankscope" "$PREFIX/bin"
cc -shared -x c /dev/null -o "$OURS"
cp "$OURS" "$THEIRS"
cat >"$PREFIX/bin/mpirun" <<'END'
#!/bin/bash
[ "$1" = --version ] && exec echo "mpirun ${VERSION:-(Open MPI) 4.1.6}"
[ -z "$SHOW" ] || exec printenv "$SHOW"
printf '%s\n' "$*"
END
chmod +x "$PREFIX/bin/mpirun"
ln -s mpirun "$PREFIX/bin/srun"
ln -s mpirun "$PREFIX/bin/mpiexec.hydra"
export PATH=$PREFIX/bin:$PATH HOME=$SCRATCH ASAN_OPTIONS=verify_asan_link_order=0
unset LD_PRELOAD SLURM_EXPORT_ENV SRUN_EXPORT_ENV "${!RANKSCOPE_@}"

# expect_line WANT COMMAND...: the arguments that the launcher gets.
expect_line() {
  expect_status 0 rankscope run -o /r.db -- "${@:2}"
  expect_equal "$(sed -E 's/ID [0-9a-f]{12}/ID id/g' "$OUT")" "$1"
}
X='-x LD_PRELOAD -x RANKSCOPE_OUTPUT -x RANKSCOPE_RUN_ID -x ASAN_OPTIONS -x RANKSCOPE_LINE'
NAMES=LD_PRELOAD,RANKSCOPE_OUTPUT,RANKSCOPE_RUN_ID,ASAN_OPTIONS,RANKSCOPE_LINE

step "a pasted line that already starts with rankscope run"
expect_line "$X -n 2 app" rankscope run -- mpirun -n 2 app
expect_equal "$(grep -c 'nothing was recorded' "$ERR")" 1

step "the environment"
expect_status 0 rankscope run -- printenv LD_PRELOAD RANKSCOPE_OUTPUT RANKSCOPE_RUN_ID
id=$(tail -n 1 "$OUT")
expect_equal "$(<"$OUT")" "$OURS"$'\n'"$PWD/rankscope-printenv-$id.db"$'\n'"$id"
RANKSCOPE_RUN_ID=$id RANKSCOPE_OUTPUT=set.db LD_PRELOAD="$THEIRS $OURS" \
  expect_status 0 rankscope run printenv LD_PRELOAD RANKSCOPE_OUTPUT RANKSCOPE_RUN_ID
expect_equal "$(head -n 2 "$OUT")" "$THEIRS:$OURS"$'\n'"$PWD/set.db"
expect_no_text "$OUT" "$id"

step "Open MPI"
expect_line "$X -n 1 a : $X -n 2 b" mpirun -n 1 a : -n 2 b
expect_line "$X -n 1 a" env A=1 mpirun -n 1 a
# shellcheck disable=SC2086
expect_line "$X a" mpirun $X a
RANKSCOPE_EVENTS=A,B expect_line "${X/RANKSCOPE_LINE/RANKSCOPE_EVENTS} -x RANKSCOPE_LINE a" mpirun a
expect_line "${X#* * } -x LD_PRELOAD=p.so:$OURS a : $X b" mpirun -x LD_PRELOAD=p.so a : b
VERSION='(Open MPI) 5.0.3' expect_line "${X#* * } -x LD_PRELOAD=p.so:$OURS a : ${X#* * } b" mpirun -x LD_PRELOAD=p.so a : b
expect_line "$X env LD_PRELOAD=p.so:$OURS a LD_PRELOAD=word" mpirun env LD_PRELOAD=p.so a LD_PRELOAD=word
expect_line "$X env -u A LD_PRELOAD=p.so:$OURS a" mpirun env -u A LD_PRELOAD=p.so a
expect_line "--mca mca_base_env_list A=1;${NAMES//,/;} a" mpirun --mca mca_base_env_list A=1 a
OMPI_MCA_mca_base_env_list=A expect_line a mpirun a
expect_status 0 rankscope run -- mpirun -x RANKSCOPE_OUTPUT=mine.db a
expect_text "$OUT" "-x RANKSCOPE_OUTPUT=$PWD/mine.db a"

echo "-n 1 a" >plain.app
echo "-x A -n 1 a" >with-x.app
SHOW=OMPI_MCA_mca_base_env_list expect_line "${NAMES//,/;}" mpirun --app plain.app
expect_line "$X --app with-x.app" mpirun --app with-x.app

step "Hydra"
HYDRA_ENV=none expect_status 0 rankscope run -- mpiexec.hydra a
expect_text "$OUT" "-genv LD_PRELOAD $OURS a"
VERSION=HYDRA expect_line "-n 2 a" mpirun -n 2 a
expect_line "-genv LD_PRELOAD p.so:$OURS -env LD_PRELOAD=q.so:$OURS a" mpiexec.hydra -genv LD_PRELOAD p.so -env LD_PRELOAD=q.so a
expect_line "-genv ASAN_OPTIONS $ASAN_OPTIONS -genv RANKSCOPE_RUN_ID id -genv RANKSCOPE_OUTPUT /r.db -genv LD_PRELOAD $OURS -genvnone a" mpiexec.hydra -genvnone a
expect_line "a : -env ASAN_OPTIONS $ASAN_OPTIONS -env RANKSCOPE_RUN_ID id -env RANKSCOPE_OUTPUT /r.db -env LD_PRELOAD $OURS -envlist A b" mpiexec.hydra a : -envlist A b

step "a program built with GCC's ASan"
echo 'int main(void) { return 0; }' | gcc -fsanitize=address -x c - -o checked
if [[ $(ldd "$PREFIX/bin/rankscope") != *libasan* ]]; then
  LD_PRELOAD=$OURS expect_status 1 env -u ASAN_OPTIONS ./checked
  expect_status 0 env -u ASAN_OPTIONS rankscope run -- ./checked
fi
expect_status 0 rankscope run -- env ASAN_OPTIONS=detect_leaks=0 ./checked
ASAN_OPTIONS=verbosity=0 expect_status 0 rankscope run -- printenv ASAN_OPTIONS
expect_equal "$(<"$OUT")" verify_asan_link_order=0:verbosity=0

step "an mpirun of another make is left alone"
VERSION=1.2 expect_line "--envnone a" mpirun --envnone a

step "srun"
expect_line "-l -n 2 --export=$NAMES a --export=x" srun -l -n 2 --export=NONE a --export=x
expect_line "-n2 --exact --export A,$NAMES a" srun -n2 --exact --export A a
expect_line "--whole --export=$NAMES a" srun --whole --export=NONE a
expect_line "--newer-switch -ln 2 --export=$NAMES a" srun --newer-switch -ln 2 --export=NONE a
SHOW=SLURM_EXPORT_ENV SLURM_EXPORT_ENV=NONE expect_line "$NAMES" srun a
SHOW=LD_PRELOAD expect_status 1 rankscope run -- srun --export=ALL,LD_PRELOAD=p.so a # or it would beat the list's
expect_line "--export=ALL a" srun --export=ALL a
expect_line "--export=LD_PRELOAD=p.so:$OURS,${NAMES#*,} a" srun --export=LD_PRELOAD=p.so a

step "the ranks are told the line, without its secrets, and never that of an earlier launch"
SHOW=RANKSCOPE_LINE expect_line "nice srun -n2 a 'b c' '--token=***'" nice srun -n2 a 'b c' --token=x
SHOW=RANKSCOPE_LINE expect_line "" srun a "$(printf '%9000s' .)"
RANKSCOPE_LINE="srun a" expect_status 1 rankscope run -- printenv RANKSCOPE_LINE

step "as one rank of many, run makes no id; in a shell from srun --pty it does"
SLURM_STEP_NUM_TASKS=2 expect_status 1 rankscope run -- printenv RANKSCOPE_RUN_ID
SLURM_STEP_NUM_TASKS=2 SLURM_PTY_PORT=1 expect_status 0 rankscope run -- printenv RANKSCOPE_RUN_ID

step "a launcher's name as a program's argument"
expect_line "mpirun -n 2" echo mpirun -n 2

step "input and exit status"
expect_status 7 rankscope run -- sh -c 'cat; exit 7' <<<typed
expect_equal "$(<"$OUT")" typed
expect_text "$ERR" "nothing was recorded: the job ended with status 7"
expect_status 139 rankscope run -- sh -c 'ulimit -c 0; kill -SEGV $$'
expect_status 127 rankscope run -- no-such-command
expect_text "$ERR" "no-such-command: command not found"
expect_status 126 rankscope run -- /etc/passwd
expect_status 3 env --ignore-signal=CHLD rankscope run -- sh -c 'exit 3'
expect_status 2 rankscope run

step "why nothing was recorded"
expect_status 0 rankscope run -o missing/r.db -- true
expect_text "$ERR" "nothing was recorded: .*/missing: No such file"
echo 'int main(void) { return 0; }' | cc -static -x c - -o static
expect_status 0 rankscope run -- ./static
expect_text "$ERR" "static is linked statically"
echo 'Hello from rank 0 on a' | rankscope import - -o old.db
expect_status 0 rankscope run -o old.db -- true
expect_text "$ERR" "nothing was recorded: no process .* called MPI_Init"
expect_equal "$(echo ./*.db)" ./old.db

wait_until() {
  for _ in $(seq 600); do
    "$@" 2>/dev/null && return
    sleep 0.05
  done
  fail "never happened: $*"
}
cat >"$PREFIX/bin/listen" <<'END'
#!/usr/bin/env bash
trap 'echo INT >>heard' INT
trap 'echo USR1 >>heard' USR1
trap 'echo TERM >>heard; exit 5' TERM
echo $PPID >parent
for _ in $(seq 1200); do sleep 0.05; done
END
chmod +x "$PREFIX/bin/listen"

step "signals reach the job"
rankscope run -- listen &
wait_until test -s parent
kill -USR1 $!
wait_until grep -q USR1 heard
kill -TERM $!
expect_status 5 wait $!

step "the job does not outlive a SIGKILL"
rankscope run -- listen &
wait_until test -s parent
kill -KILL $!
wait_until grep -q TERM heard

# rankscope is held until the job has dealt with the terminal's signal, so that a second could not merge with it.
step "Ctrl-C arrives once"
{
  wait_until test -s parent
  kill -STOP "$(<parent)"
  printf '\003'
  wait_until grep -q INT heard
  kill -CONT "$(<parent)"
  kill -USR1 "$(<parent)"
  wait_until grep -q USR1 heard
  kill -TERM "$(<parent)"
  wait_until grep -q TERM heard
} | SHELL=/bin/sh script -qc 'trap : INT; env --default-signal=INT rankscope run -- listen; true' /dev/null >/dev/null
expect_equal "$(xargs <heard)" "INT USR1 TERM"
