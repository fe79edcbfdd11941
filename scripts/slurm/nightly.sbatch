#!/usr/bin/env bash
# Replays a trace into a folder of nights. The job fails if tonight is clearly slower than usual.
#   sbatch nightly.sbatch FOLDER [TRACE]
# Load your MPI and put a2av on PATH first. LAUNCH=mpirun uses that instead of srun.
#SBATCH --job-name=a2av-nightly
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=40
#SBATCH --exclusive
#SBATCH --time=00:10:00
#SBATCH --mail-type=FAIL
set -euo pipefail

out=${1:?name a folder for the nights}
trace=${2:-$(dirname "$(command -v a2av)")/../share/a2av/patterns/wrf-160.a2av}
read -ra launch <<<"${LAUNCH:-srun}"

a2av replay "$trace" --rescale --keep-shares --max-time "${LIMIT:-5min}" -o "$out/$(date +%F)-$SLURM_JOB_ID" -- "${launch[@]}"
a2av report "$out" --force -o "$out/report.html"
a2av trend "$out"
