# Sixteen nodes have 512 slots, but workers that need 6 GB leave some of them empty.
name: memory-bound solver
hosts:
  - {name: "node[01-16]", slots: 32, memory: 128GB}
task:
  master: {memory: 20GB}
  worker: {memory: {min: 6GB, max: inf}}
model: neutral
