# No hosts: this is for `rankscope resources RUN --requirements`, which takes them from the run.
task:
  master: {memory: 100MB}
  worker: {memory: {min: 1GB, max: 2GB}}
