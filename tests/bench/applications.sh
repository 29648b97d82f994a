#!/usr/bin/env bash
# Debian's GROMACS, LAMMPS and HPCC on 2 ranks: same results, figures beside their own timers, and our cost.
# ROUNDS is how often each cost is measured, and STEPS the length of LAMMPS's job.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/bench/in_turns.sh
source "$SOURCE/tests/bench/in_turns.sh"
need_command gmx_mpi lmp hpcc
export OMP_NUM_THREADS=1 GMX_MAXBACKUP=-1 RANKSCOPE_OUTPUT=run.db
ROUNDS=${ROUNDS:-5}

job_bare() { bare openmpi 2 "${job[@]}"; }
job_preloaded() { launch openmpi 2 "${job[@]}"; }

# same_result FUNCTION: it prints the job's result.
same_result() {
  expect_status 0 job_bare
  "$1" >result
  [[ -s result ]] || fail "no result"
  expect_status 0 job_preloaded
  "$1" | diff result - || fail "the result changed"
  report_json run.db
  jq -r '"same result. rankscope: \(.run.elapsed_s) s, MPI time by rank \([.ranks[].mpi_s]), load balance \(.balance.load_balance)"' "$JSON"
}

# The same job against itself shows the method's own error.
show_cost() {
  echo "over bare: $(in_turns "$ROUNDS" job_bare job_preloaded)"
  echo "bare over bare: $(in_turns "$ROUNDS" job_bare job_bare)"
}

step LAMMPS
# The atoms fill 3/4 of the box, so one rank has twice the other's.
cat >in.slab <<'EOF'
lattice fcc 0.8442
region box block 0 32 0 12 0 12
region slab block 0 24 0 12 0 12
processors * 1 1
create_box 1 box
create_atoms 1 region slab
mass 1 1.0
velocity all create 0.7 1225 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
run 600
EOF
job=(lmp -in in.slab -log none)
last_step() { grep -E '^ +600 ' "$OUT"; }
same_result last_step
grep -E '^(Loop time|Section|Pair  |Neigh  |Comm  |Modify )' "$OUT"
sed -i "s/^run 600/run ${STEPS:-4000}/" in.slab
show_cost

step GROMACS
printf '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spce.itp"\n[ system ]\nwater\n[ molecules ]\n' >topol.top
printf 'nsteps = 1000\ndt = 0.001\ncoulombtype = PME\ntcoupl = v-rescale\ntc-grps = System\ntau-t = 0.1\nref-t = 300\nld-seed = 1\n' >md.mdp
expect_status 0 gmx_mpi solvate -cs spc216 -box 4 4 4 -o water.gro -p topol.top
expect_status 0 gmx_mpi grompp -f md.mdp -c water.gro -o water.tpr
job=(gmx_mpi mdrun -s water.tpr -reprod -ntomp 1)
positions() { sha256sum confout.gro; }
same_result positions
grep -E '^ +Time:|Average load imbalance|Comm\. coord|Wait \+ Comm|Comm\. energies|PME 3D-FFT Comm|PME redist' md.log
job+=(-nsteps 4000)
show_cost

step HPCC
sed -E 's/^[0-9]+( +Ns)/3000\1/; s/^2( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
job=(hpcc)
verdicts() { tac hpccoutf.txt | sed '/Begin of Summary/q' | grep -E '^(Success|HPL_N|MPIRandomAccess_Errors|PTRANS_residual)='; }
same_result verdicts
grep 'Current time' hpccoutf.txt | tail -n "$(($(grep -c 'Current time' hpccoutf.txt) / 2))" | sed -n '1p;$p'
