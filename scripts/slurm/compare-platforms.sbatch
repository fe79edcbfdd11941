#!/usr/bin/env bash
# Launches one replay five times. Run it on each platform; the last can compare itself with a baseline.
#   sbatch compare-platforms.sbatch TRACE results/NAME [results/BASELINE]
# Load your MPI and put a2av on PATH first. LAUNCH=mpirun uses that instead of srun.
#SBATCH --job-name=a2av-compare
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=40
#SBATCH --exclusive
#SBATCH --time=00:15:00
set -euo pipefail

trace=${1:?name a trace}
out=${2:?name a folder for this platform}
read -ra launch <<<"${LAUNCH:-srun}"

for i in 1 2 3 4 5; do
  "${launch[@]}" a2av-replay "$trace" --rescale --keep-shares --max-time "${LIMIT:-2min}" -o "$out/$SLURM_JOB_ID-$i"
done
if (($# > 2)); then
  a2av compare "$3" "$out"
  a2av report "$3" "$out" --force -o "$out/report.html"
fi
