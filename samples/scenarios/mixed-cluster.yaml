# A licence for 48 processes on two generations of nodes. Try parallel_policy: vertical.
name: mixed cluster
hosts:
  - {name: head, slots: 8, memory: 64GB, disk: 200GB}
  - {name: "old[1-4]", slots: 16, memory: 64GB, disk: 200GB}
  - {name: "new[1-2]", slots: 64, memory: 512GB, disk: 2TB}
limits: {procs: 48}
task:
  master: {memory: 8GB}
  worker: {memory: {min: 2GB, max: inf}}
  shared: {memory: 1GB}   # a look-up table that every process loads
  global: {disk: 500GB}   # scratch files, divided among the workers
  parallel_policy: horizontal
model: neutral
