#!/usr/bin/env bash
# Replays the shipped WRF trace, or your own, and says what would make it faster.
#   sbatch replay-wrf.sbatch [TRACE]
# Load your MPI and put a2av on PATH first. LAUNCH=mpirun uses that instead of srun.
#SBATCH --job-name=a2av-replay
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=40
#SBATCH --exclusive
#SBATCH --time=00:15:00
set -euo pipefail

trace=${1:-$(dirname "$(command -v a2av)")/../share/a2av/patterns/wrf-160.a2av}
out=results/replay-$SLURM_JOB_ID
read -ra launch <<<"${LAUNCH:-srun}"

# --rescale does nothing if the job has as many ranks as the trace.
"${launch[@]}" a2av-replay "$trace" --rescale --keep-shares --mode trace --max-time "${LIMIT:-2min}" -o "$out/replay"
# Status 4 says that time ran out before a conclusion. The report says so too.
"${launch[@]}" a2av-replay "$trace" --rescale --keep-shares --explain --max-time "${LIMIT:-8min}" -o "$out/explain" ||
  (($? == 4))
a2av report "$trace" "$out/replay" "$out/explain" -o "$out/report.html"
