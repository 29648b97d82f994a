# Refused: the plan says how much memory is missing, and exits with status 1.
name: too small a laptop
hosts:
  - {name: laptop, slots: 8, memory: 16GB}
task:
  master: {memory: 2GB}
  global: {memory: 20GB}
model: neutral
