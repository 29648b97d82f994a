#!/usr/bin/env bash
# A job is run again by the line that --emit-map prints: the bytes that leave its nodes are those predicted, and its
# ranks keep their CPUs. With SLOW_TESTS=1 also under the MPIs that tests/matrix has fetched (or those in $MPIS),
# and with LAMMPS.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich
need_cores 2
need_slurm
if [[ ! ${MINICLUSTER_DIR:-} ]]; then
  timeout -k 5 800 "$MINISLURM" 4 bash "$SOURCE/tests/system/test_rank_map.sh" </dev/null
  exit
fi
unset OMPI_MCA_oob_tcp_if_include
export OMPI_MCA_btl=self,vader,tcp UCX_TLS=self,tcp OMP_NUM_THREADS=1

# record RUN LINE HOSTS: runs a shell's line on the first of the hosts, and in a Slurm job if there are two.
record() {
  local allocate=()
  [[ $3 == node1 ]] || allocate=(salloc --quiet -N2 --ntasks-per-node=2 -w "$3")
  printf 'cd %q && %s\n' "$PWD" "$2" >job
  expect_status 0 timeout -k 5 60 "${allocate[@]}" "$MINICLUSTER_DIR/enter" "${3%%,*}" bash "$PWD/job"
  rankscope report "$1" --format json >"$1.json"
}

CPUS_BY_NODE='[.ranks | group_by(.host)[] | map(.affinity)]'

# prove FORMAT LINE: with $first and $next as the HOSTS of the two runs.
prove() {
  record before.db "rankscope run -o before.db -- $2" "$first"
  expect_status 0 rankscope placement before.db --emit-map "$1" -o ranks.map
  cp "$ERR" notes
  local line predicted
  line=$(sed 's/rankscope run --/rankscope run -o after.db --/' "$OUT")
  echo "   $line"
  record after.db "$line" "$next"
  predicted=$(jq .placement.off_node_bytes.optimized before.db.json)
  echo "   $(jq .placement.off_node_bytes.observed before.db.json) bytes left their nodes, and then $predicted"
  expect_json after.db.json ".placement.off_node_bytes.observed == $predicted and .run.state == \"finished\""
  expect_json before.db.json ".placement.off_node_bytes.observed > $predicted"
  expect_equal "$(jq -c "$CPUS_BY_NODE" after.db.json)" "$(jq -c "$CPUS_BY_NODE" before.db.json)"
}

# The mirrored pairs are together, and two of the ring's four messages still cross.
expect_pairs() {
  expect_json after.db.json '.placement.off_node_bytes.observed == 2000'
  expect_json after.db.json "[.placement.hosts[].host] == [\"$1\", \"$2\"]"
  [[ ${3:-} == apart ]] || expect_equal "$(grep -c '^sharing 2$' "$OUT")" 4
}

on_same_hosts() {
  first=node1 next=node1
}

in_other_allocation() {
  first=node1,node2 next=node3,node4
}

open_mpi=$(program openmpi traffic) mpich=$(program mpich traffic)

step "Open MPI 4 without a scheduler"
on_same_hosts
prove openmpi "mpirun.openmpi --host node1:2,node2:2 -n 4 --bind-to core $open_mpi"
expect_pairs node1 node2
expect_json before.db.json '.ranks[1].affinity != .ranks[0].affinity'

step "Open MPI 4, unbound, in another allocation"
in_other_allocation
prove openmpi "mpirun.openmpi --map-by ppr:2:node --bind-to none $open_mpi"
expect_pairs node3 node4

step "srun in another allocation"
prove srun "srun --mpi=pmix -N2 --ntasks-per-node=2 --cpu-bind=cores $open_mpi"
expect_pairs node3 node4

step "Hydra, whose host file parts a node's ranks before MPICH 4.1"
on_same_hosts
printf '%s\n' node1 node2 >hosts
prove hydra "mpirun.mpich -f hosts -ppn 2 -n 4 -bind-to core $mpich"
expect_pairs node1 node2 apart
[[ $(<ranks.map) == 0,1,1,0 ]] || expect_text notes 'warning: .*share no memory'

[[ ${SLOW_TESTS:-} ]] || exit 0

step "the finding's own line, in another allocation"
in_other_allocation
record before.db "rankscope run -o before.db -- srun --mpi=pmix -n4 $open_mpi" "$first"
line=$(jq -r '.findings[] | select(.id == "off-node-traffic").launch_line' before.db.json)
record after.db "${line/rankscope run/rankscope run -o after.db}" "$next"
expect_pairs node3 node4

step "Hydra in another allocation"
prove hydra "mpirun.mpich -n 4 -bind-to core $mpich"
expect_pairs node3 node4 apart

step "two programs"
on_same_hosts
cp "$open_mpi" other
prove openmpi "mpirun.openmpi --host node1:2,node2:2 --bind-to core -n 1 $open_mpi : -n 3 ./other"
expect_pairs node1 node2

# prove_on_one_core MPIRUN PROGRAM: hwloc is told that CPUs 0 and 1 are the hardware threads of one core.
prove_on_one_core() {
  local -x HWLOC_SYNTHETIC='package:1 core:1 pu:2' HWLOC_THISSYSTEM=1
  step "$1, bound to hardware threads"
  on_same_hosts
  prove openmpi "$1 --host node1:2,node2:2 -n 4 --use-hwthread-cpus --bind-to hwthread $2"
  expect_pairs node1 node2
  expect_json after.db.json "$CPUS_BY_NODE"' == [["0", "1"], ["0", "1"]]'
}
prove_on_one_core mpirun.openmpi "$open_mpi"

if command -v lmp >/dev/null; then
  step "LAMMPS, on a grid of 2 by 2 by 4 ranks in a box that is long in x"
  printf '%s\n' 'processors 2 2 4 map xyz' 'lattice fcc 0.8442' 'region box block 0 24 0 8 0 12' 'create_box 1 box' \
    'create_atoms 1 box' 'mass 1 1' 'velocity all create 1.44 1 loop geom' 'pair_style lj/cut 2.5' \
    'pair_coeff 1 1 1 1' 'fix 1 all nve' 'run 40' >melt
  prove openmpi "mpirun.openmpi --host node1:4,node2:4,node3:4,node4:4 -n 16 --bind-to none lmp -in melt -log none"
else
  echo "Skipping LAMMPS, which is not installed."
fi

# with_mpi NAME [FLAGS...]: puts that MPI first on the path, and builds $built with it.
with_mpi() {
  local prefix=${MPIS:-$BUILD/mpi}/$1
  [[ -d $prefix ]] || { echo "Skipping $1: there is no $prefix." && return 1; }
  built=$SCRATCH/traffic-$1 PATH=$prefix/bin:$PATH
  cc -O2 -D_GNU_SOURCE "-I$SOURCE" "${@:2}" "-I$prefix/include" "$SOURCE/tests/programs/traffic.c" -o "$built" \
    "-L$prefix/lib" "-Wl,-rpath,$prefix/lib" -lmpi
}

if with_mpi openmpi; then
  export PRTE_MCA_plm_ssh_agent=$HYDRA_LAUNCHER_EXEC PRTE_MCA_plm_ssh_no_tree_spawn=1 OMPI_MCA_btl=self,sm,tcp
  for binding in "--bind-to core" "--bind-to none" "--map-by slot:OVERSUBSCRIBE --bind-to core"; do
    step "Open MPI 5, $binding"
    on_same_hosts
    prove openmpi "mpirun --host node1:2,node2:2 -n 4 $binding $built"
    expect_pairs node1 node2
  done
  prove_on_one_core mpirun "$built"
  step "Open MPI 5 in another allocation"
  in_other_allocation
  prove openmpi "mpirun --map-by ppr:2:node --bind-to core $built"
  expect_pairs node3 node4
fi

if with_mpi mpich; then
  step "MPICH 4.1 or later in another allocation"
  in_other_allocation
  prove hydra "mpiexec -n 4 -bind-to core $built"
  expect_pairs node3 node4
fi

read -ra mpich_header <<<"$(pkg-config --cflags mpich)"
if with_mpi impi_rt "${mpich_header[@]}"; then
  step "Intel MPI in another allocation"
  export FI_PROVIDER=tcp I_MPI_HYDRA_BOOTSTRAP=rsh I_MPI_HYDRA_BOOTSTRAP_EXEC=$HYDRA_LAUNCHER_EXEC
  in_other_allocation
  prove hydra "mpiexec -n 4 -ppn 2 $built"
  expect_pairs node3 node4
fi
