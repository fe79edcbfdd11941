#!/usr/bin/env bash
# Measures what imbalance costs at each message size, on all ranks of the job.
#   sbatch imbalance-sweep.sbatch [IMBALANCES [SIZES]]
# Load your MPI and put a2av on PATH first. LAUNCH=mpirun uses that instead of srun.
#SBATCH --job-name=a2av-sweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=32
#SBATCH --exclusive
#SBATCH --time=00:15:00
set -euo pipefail

out=results/sweep-$SLURM_JOB_ID
read -ra launch <<<"${LAUNCH:-srun}"
# Slurm 23.02.3 and .4 do not set the first from --ntasks-per-node.
ranks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * SLURM_NTASKS_PER_NODE))}
mkdir -p "$out"

a2av sweep hotspot --ranks "$ranks" --imbalance "${1:-1,2,4,8}" --bytes "${2:-1KiB..1MiB}" -o "$out/sweep.a2av"
"${launch[@]}" a2av-replay "$out/sweep.a2av" --max-time "${LIMIT:-10min}" -o "$out/sweep"
a2av report "$out/sweep" -o "$out/report.html"
