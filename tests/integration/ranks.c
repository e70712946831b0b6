/* Four ranks step together. Rank 2 is killed after its fifth step, while the others wait for it. */
#include <mpi.h>
#include <signal.h>

#include <warplog/warplog.h>

static void die_once_the_others_wait(void)
{
    for (int other = 0; other < 3; other++)
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    warplog_start();
    for (int step = 1; step <= 10; step++) {
        WARPLOG_INFO("step %d", step);
        WARPLOG_MARK("barrier %d", step);
        if (step == 6)
            MPI_Send(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 2 && step == 5)
            die_once_the_others_wait();
    }
    MPI_Finalize();
    return 0;
}
