#!/usr/bin/env bash
# `rankscope run` across hosts, where a variable that is not forwarded is lost.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"

need_command mpirun.openmpi mpirun.mpich
need_slurm
[[ ${MINICLUSTER_DIR:-} ]] || {
  cd "$SOURCE"
  "$MINISLURM" 2 bash tests/system/test_run_cluster.sh
  exit
}

APP=("$SAMPLES/openmpi/imbalance" 0.1 sleep)
MPIRUN=(mpirun.openmpi --host "node1:2,node2:2")
export OMPI_MCA_btl=self,vader,tcp UCX_TLS=self,tcp
unset OMPI_MCA_oob_tcp_if_include

# A preload of the user's own, which signs in from each process that is the sample.
THEIRS=$SCRATCH/libtheirs.so
cc -shared -fPIC -D_GNU_SOURCE -x c - -o "$THEIRS" <<'END'
#include <errno.h>
#include <stdio.h>
#include <string.h>
__attribute__((constructor)) static void sign_in(void)
{
    if (strcmp(program_invocation_short_name, "imbalance") == 0)
        puts("theirs");
}
END

# expect_recorded RANKS_WITH_THEIR_PRELOAD COMMAND...: four ranks on two hosts.
expect_recorded() {
  step "${*:2}"
  expect_status 0 timeout -k 5 120 rankscope run -- "${@:2}"
  expect_equal "$(grep -c theirs "$OUT" || true)" "$1"
  expect_text "$ERR" "4 ranks on 2 nodes"
  expect_one_run
  report_json ./*.db
  expect_json "$JSON" '.run.state == "finished" and (.ranks | length) == 4'
}

RANKSCOPE_EVENTS=NO_SUCH_EVENT LD_PRELOAD=$THEIRS expect_recorded 4 "${MPIRUN[@]}" -n 4 "${APP[@]}"
expect_equal "$(sql 'SELECT name FROM events WHERE requested')" NO_SUCH_EVENT
expect_recorded 1 "${MPIRUN[@]}" -x "LD_PRELOAD=$THEIRS" -n 1 "${APP[@]}" : --host node1:2,node2:2 -n 3 "${APP[@]}"
expect_recorded 4 "${MPIRUN[@]}" --mca mca_base_env_list "LD_PRELOAD=$THEIRS" -n 4 "${APP[@]}"
mkdir .openmpi
echo "mca_base_env_list = LD_PRELOAD=$THEIRS" >.openmpi/mca-params.conf
HOME=$PWD expect_recorded 4 "${MPIRUN[@]}" -n 4 "${APP[@]}"
echo "--host node1:2,node2:2 -n 4 ${APP[*]}" >"$SCRATCH/apps"
expect_recorded 0 mpirun.openmpi --app "$SCRATCH/apps"

SRUN=(srun --mpi=pmix -N2 -n4)
expect_recorded 0 "${SRUN[@]}" "${APP[@]}"
expect_recorded 4 "${SRUN[@]}" "--export=ALL,LD_PRELOAD=$THEIRS" "${APP[@]}"
expect_recorded 4 "${SRUN[@]}" --export "OMPI_MCA_pml,OMPI_MCA_btl,OMPI_MCA_osc,LD_PRELOAD=$THEIRS" "${APP[@]}"
SLURM_EXPORT_ENV=NONE expect_recorded 0 "${SRUN[@]}" /usr/bin/env OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp "${APP[@]}"
expect_recorded 0 "${SRUN[@]}" --whole --export=NONE /usr/bin/env OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp "${APP[@]}"
expect_recorded 0 salloc -N2 -n4 mpirun.openmpi "${APP[@]}"

# Across hosts MPICH 4.0 can hang in MPI_Finalize, so Hydra's part is shown without an MPI program.
step "Hydra, told to forward nothing"
for restriction in -genvnone "-envlist HOME"; do
  # shellcheck disable=SC2086
  expect_status 0 rankscope run -o h.db -- mpirun.mpich -hosts node1,node2 $restriction -n 2 /usr/bin/printenv LD_PRELOAD RANKSCOPE_OUTPUT
  expect_equal "$(grep -cx -e "$(realpath "$COLLECTOR")" -e "$PWD/h.db" "$OUT")" 4
done
