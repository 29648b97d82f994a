#!/usr/bin/env bash
# Every form of corrected line launches and does what it says, on two hosts. With SLOW_TESTS=1, also mpirun inside
# Slurm. tests/matrix does the same for other MPIs' launchers.
# shellcheck source=tests/support/line_forms.sh
source "$(dirname "$0")/../support/line_forms.sh"
need_command mpirun.openmpi mpirun.mpich
need_two_hosts

on_hosts check_open_mpi mpirun.openmpi
on_hosts check_hydra hydra mpirun.mpich
if command -v flux >/dev/null; then
  in_flux check_flux
else
  echo "== flux is not installed, so its lines are not run"
fi

need_slurm
in_slurm check_srun
if [[ ${SLOW_TESTS:-} ]]; then
  in_slurm check_open_mpi mpirun.openmpi
  in_slurm check_hydra hydra mpirun.mpich
fi
