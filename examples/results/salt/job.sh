#!/bin/sh
#SBATCH --time=00:30:00
srun lmp -in in.salt -log "$BUILD/np$SLURM_NTASKS.log"
