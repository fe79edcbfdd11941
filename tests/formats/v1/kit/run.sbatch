#!/usr/bin/env bash
#   sbatch run.sbatch KIT RESULTS
# Load your MPI and put a2av on PATH first. LAUNCH='mpirun -np {ranks}' uses that instead of srun.
#SBATCH --job-name=a2av-suite
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --exclusive
#SBATCH --time=00:35:00
set -euo pipefail

srun="srun --nodes={nodes} --ntasks={ranks} --ntasks-per-node=$SLURM_NTASKS_PER_NODE"
read -ra launch <<<"${LAUNCH:-$srun}"
exec a2av suite run "${1:?name the kit}" -o "${2:?name a folder for the results}" --max-time "${LIMIT:-30min}" \
  --ranks-per-node "$SLURM_NTASKS_PER_NODE" -- "${launch[@]}"
