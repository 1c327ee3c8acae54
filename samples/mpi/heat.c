// The heat equation on a plate whose rows are shared out among MPI's ranks.
//   mpirun -n 2 heddle run heat.c -- $(mpicc --showme:compile) $(mpicc --showme:link)
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 128, COLS = 64, STEPS = 40 };  // A rank has ROWS rows, and a halo row on each side.

static int above, below;

static void exchange_blocking(double* u) {
  MPI_Sendrecv(&u[COLS], COLS, MPI_DOUBLE, above, 0, &u[(ROWS + 1) * COLS], COLS, MPI_DOUBLE, below,
               0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&u[ROWS * COLS], COLS, MPI_DOUBLE, below, 1, u, COLS, MPI_DOUBLE, above, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void start_exchange(double* u, MPI_Request requests[4]) {
  MPI_Irecv(u, COLS, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(&u[(ROWS + 1) * COLS], COLS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(&u[COLS], COLS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(&u[ROWS * COLS], COLS, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[3]);
}

static void relax(int first, int last, const double* u, double* next) {
  for (int i = first; i <= last; i++)
    for (int j = 1; j < COLS - 1; j++)
      next[i * COLS + j] = 0.25 * (u[(i - 1) * COLS + j] + u[(i + 1) * COLS + j] +
                                   u[i * COLS + j - 1] + u[i * COLS + j + 1]);
}

static double largest_change(const double* u, const double* next) {
  double largest = 0;
  for (int i = COLS; i < (ROWS + 1) * COLS; i++) largest = fmax(largest, fabs(next[i] - u[i]));
  return largest;
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

  double* u = calloc((ROWS + 2) * COLS, sizeof *u);
  double* v = calloc((ROWS + 2) * COLS, sizeof *v);
  if (!u || !v) MPI_Abort(MPI_COMM_WORLD, 1);
  for (int i = 1; i <= ROWS; i++)
    for (int j = 1; j < COLS - 1; j++) u[i * COLS + j] = 100 * rank + i * j % 7;

  for (int step = 2; step <= STEPS; step += 2) {
    exchange_blocking(u);
    relax(1, ROWS, u, v);

    // The inner rows need no halo, so they are computed while the messages travel.
    MPI_Request requests[4];
    start_exchange(v, requests);
    relax(2, ROWS - 1, v, u);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    relax(1, 1, v, u);
    relax(ROWS, ROWS, v, u);

    double change = largest_change(v, u);
    MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) printf("step %d: change %.6f, edge %.6f\n", step, change, u[ROWS * COLS + 9]);
  }

  free(u);
  free(v);
  MPI_Finalize();
  return 0;
}
