#!/usr/bin/env bash
# A day at a site whose task prolog records every job. The summary must add up to Slurm's own hours, and rank
# the waste that was planted. SLOW_TESTS=1 stages the whole day, with a requeue and a time limit, which takes six
# minutes. Otherwise it lasts seconds.
# shellcheck source=tests/support/site.sh
source "$(dirname "$0")/../support/site.sh"
need_command mpirun.openmpi
need_slurm
unset OMPI_MCA_oob_tcp_if_include
new_spool
cp "$SAMPLES/openmpi/imbalance" "$(program openmpi ending)" "$PREFIX/bin"
echo 'int own;' | cc -shared -fPIC -x c - -o "$PREFIX/own.so"
chmod -R a+rX "$PREFIX"
prolog=$PREFIX/share/rankscope/task-prolog
sed -i "s|^spool=.*|spool=$SPOOL|; s|^min_seconds=.*|min_seconds=0.6|" "$prolog"
export SLURM_MPI_TYPE=pmix MINISLURM_CONF="TaskProlog=$prolog
JobCompType=jobcomp/filetxt
JobCompLoc=$SCRATCH/completed
SchedulerParameters=batch_sched_delay=0,sched_interval=1"

# Each line is a user, an account, a job's name, sbatch's options, a bar and the script. The order of the waste holds
# even on a machine so busy that all computing turns into waiting for a CPU.
if [[ ${SLOW_TESTS:-} ]]; then
  one_at_a_time=1
  cat >day <<'END'
alice physics steps -n2 | srun imbalance 4 even; sleep 4; srun imbalance 4 even; mpirun.openmpi imbalance 3 even
alice physics side-by-side -n2 | for _ in 1 2; do srun -n1 --exact imbalance 4 even & done; wait
alice physics array -n1 --array=1-2 | srun imbalance 3 even
alice physics requeued -n1 --requeue | srun imbalance 3 even; [ "$SLURM_RESTART_COUNT" ] || scontrol requeue "$SLURM_JOB_ID"
bob chemistry skewed -n2 | srun imbalance 36
carol physics oversized -N2 -n4 | srun -N1 -n1 imbalance 25 even
dave chemistry crash -n2 | srun -K ending segv 5
dave chemistry hung -n2 -t1 | srun ending hang 1
END
else
  one_at_a_time=
  cat >day <<'END'
alice physics steps -n1 | srun imbalance 0.7 even sleep; srun imbalance 0.7 even sleep
bob chemistry skewed -n2 | mpirun.openmpi imbalance 2.5 sleep
carol physics oversized -N2 -n4 | srun -N1 -n1 imbalance 3.5 even sleep
dave chemistry crash -n1 | srun ending segv 0.7
END
fi
cat >>day <<END
helen support unseen -n1 --export=ALL,LD_PRELOAD=$PREFIX/own.so | srun printenv LD_PRELOAD; RANKSCOPE_DISABLE=1 srun imbalance 0.7 sleep
END

cat >stage <<'END'
set -eu
drain() {
  while [[ $(squeue --noheader) ]]; do sleep 0.2; done
}
while IFS='|' read -r request script; do
  read -r user account name options <<<"$request"
  as "$user" sbatch --quiet -A "$account" -J "$name" -o "$name.out" $options --wrap "$script"
  [[ ! $1 ]] || drain
done <day
drain
END

echo "== the jobs run"
TZ=UTC timeout -k 5 800 "$MINISLURM" 4 bash stage "$one_at_a_time"

echo "== their output gains nothing, and a user's own preload stays"
cat home/*/*.out >outputs
expect_no_text outputs 'rankscope|ld\.so'
expect_equal "$(head -n 1 home/helen/unseen.out)" "$PREFIX/own.so:$COLLECTOR"
expect_text home/helen/unseen.out "load balance"
expect_equal "$(cd "$SPOOL" && echo *)" "alice bob carol dave"
expect_equal "$(find "$SPOOL" -mindepth 1 -perm /o=rwx ! -type l)" ""

summary() {
  as helen rankscope summary "$SPOOL" --no-cache --format json --by "$1" >"$JSON"
}

echo "== each job holds what Slurm's records say, which are in whole seconds"
jq -Rn '[inputs | [scan("(\\w+)=(\\S*)") | {key: .[0], value: .[1]}] | from_entries | select(.Name != "unseen")
  | {job: .JobId, name: .Name, cpus: (.ProcCnt | tonumber), seconds: ((.EndTime + "Z" | fromdate) - (.StartTime + "Z" | fromdate))}]' \
  completed >slurm.json
summary job
jq --slurpfile slurm slurm.json '.rows as $rows | $slurm[0] | group_by(.job)
  | map(.[0] as $job | $job + {starts: length, seconds: map(.seconds) | add,
        ours: (([$rows[] | select(.key == $job.job).core_hours] | add) * 3600 / $job.cpus)})' "$JSON" >jobs.json
jq -r '.[] | "\(.name): \(.cpus) CPUs for \(.seconds) s by Slurm, and \(.ours * 10 | round / 10) s by us"' jobs.json
expect_json "$JSON" ".skipped == 0 and .jobs == $(jq length slurm.json)"
expect_json jobs.json 'all(.ours <= .seconds + .starts + 0.5)'
if [[ ${SLOW_TESTS:-} ]]; then
  expect_json jobs.json 'all(.ours >= .seconds - .starts - 3)'
  slurm_hours=$(jq 'map(.cpus * .seconds) | add / 3600' slurm.json)
  echo "in all: $slurm_hours core-hours by Slurm, and $(jq .core_hours "$JSON") by us"
  expect_json "$JSON" ".core_hours / $slurm_hours | near(1; 0.05)"
else # a busy machine is slow to end a job, which no run can see
  expect_json jobs.json 'all(.ours >= {steps: 1.4, skewed: 2.5, oversized: 3.5, crash: 0.7}[.name])'
fi

echo "== the waste is ranked as it was planted"
as helen rankscope summary "$SPOOL" --no-cache
summary user
if [[ ${SLOW_TESTS:-} ]]; then
  expect_json "$JSON" '[.rows[].key] == ["dave", "carol", "bob", "alice"]'
  expect_json "$JSON" '[.rows[:2][].top_finding] == ["deadlock", "idle-nodes"]'
  expect_json "$JSON" '.rows[0].endings | .time_limit == 1 and .signal == 1'
  expect_json "$JSON" '.rows[2].waste_by_cause.imbalance * 3600 | near(18; 3)'
  expect_json "$JSON" '.rows[3] | .jobs == 6 and .runs == 9 and .endings.finished == 6'
else
  expect_json "$JSON" '[.rows[:2][].key] == ["carol", "bob"]'
  expect_json "$JSON" '.rows | map({key, value: [.jobs, .runs, .endings.signal]}) | from_entries | .alice == [1, 2, 0] and .dave == [1, 1, 1]'
fi
summary account
expect_json "$JSON" '[.rows[].key] | sort == ["chemistry", "physics"]'
