packages:
  - packages/*
  - test
  - bench
  - examples

allowBuilds:
  esbuild: true
  msgpackr-extract: false
