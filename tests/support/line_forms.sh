# shellcheck shell=bash
# Runs each form of corrected line, and checks where its ranks land. Sourced in place of launch.sh.
# shellcheck source=tests/support/launch.sh
source "$(dirname "${BASH_SOURCE[0]}")/launch.sh"
unset OMPI_MCA_oob_tcp_if_include

need_two_hosts() {
  need_cluster
  [[ $(taskset -c 0,1 nproc) == 2 ]] || skip "needs CPUs 0 and 1"
}

# Each of these runs a check_ function on the head of a new cluster of two nodes.
# shellcheck disable=SC2016
CHECK=(taskset -c "0,1" bash -c 'source "$SOURCE/tests/support/line_forms.sh" && "$@"' check)

on_hosts() {
  on_hardware "$TWO_CORES" timeout -k 5 600 "$MINICLUSTER" 2 "${CHECK[@]}" "$@" </dev/null
}

in_flux() {
  on_hardware "$TWO_CORES" timeout -k 5 600 "$MINICLUSTER" 2 \
    mpirun.mpich -hosts node1,node2 -n 2 flux start "${CHECK[@]}" "$@" </dev/null
}

in_slurm() {
  MINISLURM_GPUS=2 on_hardware "$TWO_CORES" timeout -k 5 600 "$MINISLURM" 2 \
    salloc --quiet -N2 --ntasks-per-node=2 --gres=gpu:2 env -u HYDRA_LAUNCHER -u HYDRA_LAUNCHER_EXEC "${CHECK[@]}" "$@" </dev/null
}

WHERE="$SOURCE/tests/programs/where.sh $SCRATCH/ranks"
# What the launchers are told of CPUs 0 and 1, whatever the machine has.
TWO_CORES="pack:1 core:2 pu:1" TWO_DOMAINS="pack:2 numa:1 core:1 pu:1" ONE_CORE="pack:1 core:1 pu:2"
BLOCK="node1:0 node1:1 node2:0 node2:1"

# form WANT COMMAND EDIT...: corrects COMMAND as a line of $LAUNCHER, for a job with the facts in $FACTS, and runs
# it. WANT is a pattern for each rank's HOST:CPUS, in order.
form() {
  local want=$1 command=$2 line got
  shift 2
  line=$("$BUILD/tests/correct_line" "$LAUNCHER" "$command" ranks=4 nodes=2 "${FACTS[@]}" "$@") || fail "no line for $command"
  echo "   ${line//$WHERE/./where}"
  rm -rf "$SCRATCH/ranks"
  mkdir "$SCRATCH/ranks"
  expect_status 0 timeout -k 5 60 bash -c "$line" </dev/null
  got=$(cat "$SCRATCH"/ranks/* | xargs)
  # shellcheck disable=SC2053
  [[ $got == $want ]] || fail "the ranks were at $got, not $want"$'\n'"$(cat "$ERR")"
}

on_hardware() {
  HWLOC_SYNTHETIC=$1 HWLOC_THISSYSTEM=1 "${@:2}"
}

# The forms that every launcher has. BLOCKED and DEALT start four ranks on two nodes, in blocks and round-robin.
# PAIR starts one on each.
check_common_forms() {
  local blocked=$1 dealt=$2 pair=$3
  form "$BLOCK" "$blocked taskset -c 0 $WHERE" binds
  form "node1:0-1 node2:0-1" "$pair $WHERE" ranks=2 binds threads=2
  form "node1:0 node2:0 node1:1 node2:1" "$dealt $WHERE" binds cyclic
  form "node1:* node2:* node1:* node2:*" "$blocked $WHERE" reorders cyclic
  form "node1:* node1:* node2:* node2:*" "$dealt $WHERE" reorders
  form "node1:1 node1:0 node2:1 node2:0" "$blocked $WHERE" pin=1/0
  form "node1:1 node2:1 node1:0 node2:0" "$dealt $WHERE" pin=1/0
  form "node1:0-1 node2:0-1" "$pair $WHERE" ranks=2 pin=0-1
  form "*=1 *=0 *=1 *=0" "$blocked env CUDA_VISIBLE_DEVICES=7 $WHERE CUDA_VISIBLE_DEVICES" gpus=1/0
  form "*=0 *=0 *=1 *=1" "$dealt $WHERE CUDA_VISIBLE_DEVICES" gpus=0/1
  form "*=3 *=3 *=3 *=3" "$blocked $WHERE OMP_NUM_THREADS" team_size=3
}

# MPIRUN fills the nodes in turn, here with a first program of one rank and a second of three.
check_mpmd_forms() {
  local coupled="$1 -n 1 $WHERE : -n 3 $WHERE"
  form "$BLOCK" "$coupled" binds
  form "node1:1 node1:0 node2:1 node2:0" "$coupled" pin=1/0
  form "*=3 *=3 *=3 *=3" "${coupled//$WHERE/$WHERE OMP_NUM_THREADS}" team_size=3
}

# check_open_mpi MPIRUN: inside an allocation of both nodes, or outside any.
check_open_mpi() {
  local hosts="--host node1:2,node2:2" mpirun=$1 LAUNCHER=openmpi FACTS
  FACTS=("library=Open MPI v$($1 --version | grep -Eom1 '[0-9]+\.[0-9.]+')" "scheduled=${SLURM_JOB_ID:-0}")
  [[ ! ${SLURM_JOB_ID:-} ]] || hosts=
  export PRTE_MCA_plm_ssh_agent=${OMPI_MCA_plm_rsh_agent:?} PRTE_MCA_plm_ssh_no_tree_spawn=1
  step "$mpirun ${SLURM_JOB_ID:+inside Slurm}"
  check_common_forms "$mpirun $hosts -n 4 --map-by slot --bind-to none" "$mpirun $hosts -n 4 --map-by node" "$mpirun $hosts -N 1"
  check_mpmd_forms "$mpirun $hosts --bind-to none"
  form "node1:0 node2:0 node1:1 node2:1" "$mpirun $hosts --map-by node -n 2 $WHERE : -n 2 $WHERE" binds cyclic
  form "node1:1 node1:0 node2:1 node2:0" "$mpirun $hosts --map-by ppr:2:node:PE=1 $WHERE" pin=1/0
  form "node1:0-1" "$mpirun $hosts -n 1 $WHERE" ranks=1 nodes=1 binds threads=2
  form "node1:0 node2:0 node1:1" "$mpirun $hosts -n 3 --map-by node $WHERE" ranks=3 per_node=2 binds cyclic
  on_hardware "$TWO_DOMAINS" form "$BLOCK" "$mpirun $hosts -n 4 $WHERE" binds per_numa=1
  on_hardware "$ONE_CORE" form "$BLOCK" "$mpirun $hosts -n 4 $WHERE" binds hardware_threads smt=2
  [[ $hosts ]] || return 0
  form "node1:* node1:* node2:* node2:*" "$mpirun --host node1:3,node2:1 -n 4 --bind-to none $WHERE" moves
  form "$BLOCK" "$mpirun --host node1:3,node2:3 -n 6 $WHERE" ranks=6 new_ranks=4 per_node=2 moves binds
  form "head:0-1" "$mpirun -n 1 --map-by slot:OVERSUBSCRIBE $WHERE" ranks=1 nodes=1 binds threads=2
  form "head:0 head:1" "$mpirun --bind-to none -n 1 $WHERE : -n 1 $WHERE" ranks=2 nodes=1 binds
}

# check_hydra hydra|intel MPIEXEC: likewise.
check_hydra() {
  local hosts="-hosts node1,node2" LAUNCHER=$1 mpiexec=$2 FACTS=("scheduled=${SLURM_JOB_ID:-0}") own=
  [[ ! ${SLURM_JOB_ID:-} ]] || hosts=
  [[ ! ${SLURM_JOB_ID:-} || $1 != intel ]] || own="env I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0"
  [[ ! $hosts ]] || export I_MPI_HYDRA_BOOTSTRAP=rsh I_MPI_HYDRA_BOOTSTRAP_EXEC=$HYDRA_LAUNCHER_EXEC
  step "$mpiexec ${SLURM_JOB_ID:+inside Slurm}"
  check_common_forms "$mpiexec $hosts -ppn 2 -n 4" "$own $mpiexec $hosts -ppn 1 -n 4" "$own $mpiexec $hosts -ppn 1 -n 2"
  check_mpmd_forms "$mpiexec $hosts -ppn 2"
  form "node1:* node2:* node1:* node2:*" "$mpiexec $hosts -ppn 2 -n 1 $WHERE : -n 3 $WHERE" reorders cyclic
  form "node1:0-1 node2:0-1" "$own $mpiexec $hosts -ppn 1 -n 1 $WHERE : -n 1 $WHERE" ranks=2 binds threads=2
  # Inside Slurm, Intel MPI ignores -ppn unless the line says otherwise.
  form "node1:* node2:* node1:* node2:*" "$mpiexec $hosts -n 4 $WHERE" reorders cyclic
  if [[ $1 == hydra ]]; then # Intel MPI reads the hardware by itself
    on_hardware "$ONE_CORE" form "$BLOCK" "$mpiexec $hosts -ppn 2 -n 4 $WHERE" binds hardware_threads smt=2
    on_hardware "$TWO_DOMAINS" form "node1:0 node2:0" "$mpiexec $hosts -ppn 1 -n 2 $WHERE" ranks=2 binds per_numa=1 stride=2
  fi
  [[ $hosts ]] || return 0
  form "node1:* node1:* node2:* node2:*" "$mpiexec -hosts node1:3,node2:1 -n 4 $WHERE" moves
  form "$BLOCK" "$mpiexec $hosts -ppn 3 -n 6 $WHERE" ranks=6 new_ranks=4 per_node=2 moves binds
}

# Inside an allocation of both nodes with their two GPUs each.
check_srun() {
  local LAUNCHER=srun FACTS=(scheduled=1 node_cpus=2)
  step srun
  check_common_forms "srun -n4 --cpu-bind=none" "srun -n4 -m cyclic:block" "srun -N2 -n2 -c1"
  form "$BLOCK" "srun -N2 -n6 -O $WHERE" ranks=6 new_ranks=4 per_node=2 moves binds
  form "*=3 *=3 *=3 *=3" "srun -n4 --export=NONE $WHERE OMP_NUM_THREADS" team_size=3
  form "*=1 *=0 *=1 *=0" "srun -n4 --export=NONE $WHERE CUDA_VISIBLE_DEVICES" gpus=1/0
  form "node1:1 node2:1" "srun -N2 -n2 -c1 $WHERE" ranks=2 pin=1
  form "node1:1 node1:0 node1:1 node2:1 node2:0 node2:1" "srun -N2 --ntasks-per-node=3 -n6 -O $WHERE" ranks=6 pin=1/0/1
  SLURM_GPUS_ON_NODE=2 form "*=1 *=0 *=1 *=0" "srun -n4 --gpus-per-task=1 $WHERE CUDA_VISIBLE_DEVICES" gpus=1/0
  form "node1:0=0 node1:1=1 node2:0=0 node2:1=1" "srun -n4 --gpus-per-task=1 $WHERE CUDA_VISIBLE_DEVICES" binds
  form "node1:0-1 node2:0 node2:1" "srun -N1 -n1 $WHERE : -N1 -n2 $WHERE" ranks=3 binds threads=2 teams=2/1/1
  echo "* $WHERE" >programs.conf
  form "$BLOCK" "srun -n4 --cpu-bind=none --multi-prog programs.conf" binds
}

# Inside an instance whose brokers run on node1 and node2.
check_flux() {
  local LAUNCHER=flux FACTS=()
  step flux
  check_common_forms "flux run -N2 -n4" "flux run -N2 -n4 --taskmap=cyclic" "flux run -N2 -n2"
  form "$BLOCK" "flux run -N2 --tasks-per-node=2 -o cpu-affinity=off $WHERE" binds
  form "$BLOCK" "flux run -N2 --tasks-per-node=3 $WHERE" ranks=6 new_ranks=4 per_node=2 moves binds
  form "node1:0-1 node2:0-1" "flux run -N2 --cores=2 $WHERE" ranks=2 binds threads=2
  form "*=3 *=3 *=3 *=3" "flux run -N2 -n4 '--env=-OMP*' $WHERE OMP_NUM_THREADS" team_size=3
}
