#!/bin/bash
# usage: mpi.sh BUILD
# Two MPI ranks each use only the CPU that they are bound to, and share one code cache.
set -euxo pipefail

ranks() {
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 TREFOIL_LOG=info TREFOIL_SPECIALIZE=never \
        mpirun -n "$1" --oversubscribe --use-hwthread-cpus --bind-to hwthread:overload-allowed \
        --mca pml ob1 --mca btl self,vader "$2/examples/heat" 2>&1 | tee log
}

ranks 1 "$1"
grep 'compiler' log

# Both ranks find the code that the first run left.
ranks 2 "$1"
grep 'rank 0 of 2, compute units 1: ok' log
grep 'rank 1 of 2, compute units 1: ok' log
grep 'compiler' log && exit 1
exit 0
