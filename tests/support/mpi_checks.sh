# shellcheck shell=bash
# What must hold under every MPI, for Debian's and for those of tests/matrix. Source it after launch.sh.

# check_header ABI MPICC...: our constants and argument counts agree with that MPI's header.
check_header() {
  local abi=$1
  shift
  "$@" -D_GNU_SOURCE -I"$SOURCE" "-DOURS=$abi" "$SOURCE/tests/programs/abi.c" -o abi -aux-info prototypes
  ./abi || fail "$abi differs from the header"
  "$BUILD/tests/list_calls" >ours
  sed -nE 's/.*extern int (MPI_\w+) \((.*)\);.*/\1 \2/p' prototypes |
    awk '{ print $1, ($2 == "void" && NF == 2 ? 0 : gsub(/,/, "") + 1) }' >theirs
  awk 'NR == FNR { ours[$1] = $2; next }
       $1 in ours { shared++; if (ours[$1] != $2) print $1, "takes", $2, "arguments, not", ours[$1] }
       !($1 in ours) && $1 ~ /^MPI_(I?[bsr]?[sS]end|I?m?[rR]ecv|Wait|Test[aS]|I?[aA]ll(gather|reduce|to)|I?[nN]eighbor|File_i?(read|write))/ {
         print $1, "is not wrapped" }
       END { if (shared < 170) print "only", shared, "calls are in the header" }' ours theirs >wrong
  [[ ! -s wrong ]] || fail "$(cat wrong)"
}

# check_calls: the run in $JSON is that of tests/programs/calls.c. Every figure is worked from its source.
check_calls() {
  expect_json "$JSON" '.run.state == "finished" and .run.ranks == 4'
  local got want
  got=$(jq -r '[.ranks[].calls] as $ranks | [$ranks[] | keys[]] | unique[] | select(. != "MPI_Allreduce_c") as $name
    | "\($name[4:]) \($ranks | map(.[$name].count // 0) | join(",")) \($ranks | map(.[$name].bytes // 0) | join(","))"' "$JSON")
  want="Allgather 1,1,1,1 8,8,8,8
Allgatherv 1,1,1,1 4,8,12,16
Alltoall 1,1,1,1 48,48,48,48
Alltoallv 1,1,1,1 40,40,40,40
Alltoallw 1,1,1,1 20,20,20,20
Bcast 1,1,1,1 12,12,12,12
Bsend 1,1,1,1 0,0,0,0
Cart_create 1,1,1,1 0,0,0,0
Comm_free 6,6,6,6 0,0,0,0
Comm_split 3,3,3,3 0,0,0,0
Dist_graph_create_adjacent 1,1,1,1 0,0,0,0
File_close 1,1,1,1 0,0,0,0
File_open 1,1,1,1 0,0,0,0
File_write_at_all 1,1,1,1 52,52,52,52
Gather 1,1,1,1 36,0,0,0
Gatherv 1,1,1,1 4,8,12,16
Get_accumulate 1,1,1,1 8,8,8,8
Iallreduce 1,1,1,1 20,20,20,20
Intercomm_create 1,1,1,1 0,0,0,0
Irecv 1,1,1,1 0,0,0,0
Isend 1,1,1,1 24,24,24,24
Neighbor_alltoall 1,1,1,1 24,24,24,24
Neighbor_alltoallv 1,1,1,1 4,4,4,4
Put 1,1,1,1 44,44,44,44
Recv 0,0,0,1 0,0,0,0
Recv_init 2,2,2,2 0,0,0,0
Reduce 1,1,1,1 16,16,16,16
Reduce_scatter 1,1,1,1 40,40,40,40
Reduce_scatter_block 1,1,1,1 32,32,32,32
Request_free 3,3,3,3 0,0,0,0
Scatter 1,1,1,1 32,0,0,0
Scatterv 1,1,1,1 40,0,0,0
Send 1,1,1,1 0,0,0,0
Send_init 1,1,1,1 0,0,0,0
Sendrecv 2,2,2,2 2000,2000,2000,2000
Sendrecv_replace 1,1,1,1 40,40,40,40
Ssend 1,0,0,0 28,0,0,0
Start 1,1,1,1 0,0,0,0
Startall 3,3,3,3 300,300,300,300
Wait 2,2,2,2 0,0,0,0
Waitall 4,4,4,4 0,0,0,0
Win_allocate 1,1,1,1 0,0,0,0
Win_fence 2,2,2,2 0,0,0,0
Win_free 1,1,1,1 0,0,0,0"
  diff <(echo "$want") <(echo "$got") || fail "calls differ: name, counts by rank, bytes by rank"
  expect_json "$JSON" '[.ranks[].calls.MPI_Allreduce_c // empty] | length == 0 or all(.count == 1 and .bytes == 24)'
  expect_json "$JSON" '[.ranks[].sent_bytes] == [{"1": 1364, "2": 1000, "3": 28}, {"0": 1000, "2": 364, "3": 1000},
    {"0": 1000, "3": 1364}, {"0": 364, "1": 1000, "2": 1000}]'
}

# check_balance KEY WITHIN: the figure in $JSON agrees with the one that the sample printed into $OUT.
check_balance() {
  expect_json "$JSON" ".balance.$1 | near($(sed -n 's/.*own timers: //p' "$OUT"); $2)"
}
