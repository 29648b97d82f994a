#!/usr/bin/env bash
# From a mistake to its corrected line and next request, and back, under schedulers. PBS, LSF and PALS are stand-ins
# that give the variables and answers that their manuals describe. The longer cases need SLOW_TESTS=1.
# shellcheck disable=SC2016
# shellcheck source=tests/support/mistakes.sh
source "$(dirname "$0")/../support/mistakes.sh"
need_command mpirun.openmpi mpirun.mpich
need_cores 2
unset OMP_NUM_THREADS
crunch=$SAMPLES/openmpi/crunch ring=$SAMPLES/openmpi/ring

step "Hydra, which splits its list of hosts in memory"
launch mpich 2 -hosts localhost:2,localhost:1 "$SAMPLES/mpich/ring"
expect_equal "$(sql 'SELECT launcher_command FROM launch' | grep -o -- '-hosts [^/]*')" "-hosts localhost:2,localhost:1 "

step "LSF"
LSB_JOBID=7 LSB_MCPU_HOSTS="$(uname -n) 1 other 8" launch openmpi 1 "$ring"
report_json
expect_json "$JSON" '.resources | .total.cpu_source == "lsf" and .total.granted_cpus == 1 and .request.sbatch == null'
expect_json "$JSON" '.resources.request.directives | startswith("#BSUB -n ")'

step "PBS, whose qstat is asked when the job is killed"
cat >./qstat <<END
#!/bin/sh
echo '    exec_host = $(uname -n)/0
    exec_vnode = (a:ncpus=1:mem=1048576kb:ngpus=1)
    Resource_List.select = 1:ncpus=1:mem=1gb:ngpus=1'
END
chmod +x qstat
PATH=$PWD:$PATH PBS_JOBID=7.server launch openmpi 1 "$(program openmpi ending)" kill 0.1 >/dev/null 2>&1 || true
report_json
expect_json "$JSON" '.resources.total | [.cpu_source, .granted_cpus, .memory_source, .granted_memory_bytes] == ["pbs", 1, "pbs", 1073741824]'

step "PALS, whose mpiexec is no ancestor of the ranks"
cp "$(command -v timeout)" mpiexec
export PBS_JOBID=$SCRATCH
./mpiexec 60 sleep 60 &
PALS_APID=0b5c3e52-7a41-4c1e-9f0d-2a6b8c4d1e3f PALS_RANKID=0 LD_PRELOAD=$COLLECTOR "$SAMPLES/mpich/ring"
kill $!
unset PBS_JOBID
expect_equal "$(sql 'SELECT launcher, launcher_command FROM launch')" "pals|./mpiexec 60 sleep 60"

need_slurm
unset OMPI_MCA_oob_tcp_if_include
export MINISLURM_GPUS=2

# in_slurm RUN COMMAND: as record, but outside any allocation.
in_slurm() {
  timeout -k 5 120 "$MINISLURM" 1 env "LD_PRELOAD=$COLLECTOR" "RANKSCOPE_OUTPUT=$PWD/$1" bash -c "$2" </dev/null >&2
  report_json "$1"
}

step "an srun that no rank can see gets only options, unless rankscope run started it"
unseen="srun --mpi=none -n2 unshare --pid --fork --mount-proc $SAMPLES/mpich/ring"
in_slurm bad.db "${unseen/-n2/-n1}; rankscope run -o told.db -- salloc --quiet -n2 --gres=gpu:1 $unseen"
expect_json "$JSON" '.run | .launcher == "srun" and .launcher_command == null'
report_json told.db
expect_equal "$(suggested singletons)" "rankscope run -- salloc --quiet -n2 --gres=gpu:1 ${unseen/none/pmi2}"

[[ ${SLOW_TESTS:-} ]] || exit 0
export OMP_NUM_THREADS=2

step "srun keeps its wrappers, and the next request its GPU"
printf '#!/bin/sh\necho "$CUDA_VISIBLE_DEVICES" >>gpus\nexec "$@"\n' >select_gpu
chmod +x select_gpu
in_slurm bad.db "srun --mpi=pmix -n1 -c2 --cpu-bind=map_cpu:0 --gpus-per-task=1 ./select_gpu nice -n 0 $crunch 1.5"
{
  echo '#!/bin/sh'
  jq -r .resources.request.directives "$JSON"
  suggested threads-share-cpu
} >job.sh
expect_text job.sh "^#SBATCH --gres=gpu:1$"
in_slurm fixed.db "sbatch --quiet --wait job.sh"
expect_json "$JSON" '.ranks[0].affinity == "0-1"'
expect_equal "$(xargs <gpus)" "0 0"

# Of this node, only CPUs 0 and 1 need to exist.
step "--hint=nomultithread"
export HWLOC_SYNTHETIC="pack:1 core:4 pu:2(indexes=0,4,1,5,2,6,3,7)" MINISLURM_NODE="Sockets=1 CoresPerSocket=4 ThreadsPerCore=2"
export HWLOC_THISSYSTEM=1
in_slurm bad.db "srun --mpi=pmix -n1 -c2 --hint=nomultithread taskset -c 0 $crunch 1.5"
expect_json "$JSON" '.resources.request.sbatch | contains("--cpus-per-task=2\n#SBATCH --hint=nomultithread")'
line=$(suggested threads-share-cpu)
expect_equal "$line" "env OMP_NUM_THREADS=2 srun --cpus-per-task=2 --hint=nomultithread --mpi=pmix -n1 $crunch 1.5"
in_slurm fixed.db "$line"
expect_json "$JSON" '.ranks[0].affinity == "0-1"'

if command -v flux >/dev/null; then
  step "Flux, itself started by Hydra"
  unset HWLOC_SYNTHETIC HWLOC_THISSYSTEM
  in_flux() {
    RANKSCOPE_OUTPUT=$PWD/$1 timeout -k 5 120 "$MINICLUSTER" 1 mpirun.mpich -hosts node1 -n 1 flux start bash -c "$2" </dev/null >&2
    report_json "$1"
  }
  in_flux bad.db "rankscope run -- flux run -n1 $SAMPLES/mpich/crunch 1.5"
  in_flux fixed.db "$(suggested threads-share-cpu)"
  expect_json "$JSON" '.run.launcher == "flux" and .ranks[0].affinity == "0-1"'
fi
