# shellcheck disable=SC2148 # scripts/lint takes this file for a script.
repo:
  namespace: a2av
  api: v2.2
