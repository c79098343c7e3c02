packages:
  - packages/*
  - test
  - bench
  - examples
  - scripts/reference

# No dependency needs its install script, and the root's `prepare` itself runs pnpm.
ignoreScripts: true
