// Spreads heat over a plate that is split into bands, one for each MPI rank, and checks the result against
// the closed form. Each rank has its own OpenCL device, made of the cores that the rank is bound to.
#include "../common.h"
#include <math.h>
#include <mpi.h>

static const char source[] =
    "kernel void diffuse(global double *next, global const double *now, int width) {\n"
    "    size_t i = get_global_id(1) * width + get_global_id(0);\n"
    "    next[i] = (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]) / 4;\n"
    "}\n";

// A band is stored with the row above it and the row below it. The plate's edges stay at zero.
enum { WIDTH = 512, ROWS = 256, STEPS = 100 };
typedef double row[WIDTH];
static row band[ROWS + 2];
static int rank, ranks;

// A sine that spans the plate keeps its shape, and each step scales it by the same factor.
static double exact(int x, int y, int steps) {
    double across = M_PI / (WIDTH - 1), down = M_PI / (ranks * ROWS + 1);
    return sin(across * x) * sin(down * (rank * ROWS + y)) * pow((cos(across) + cos(down)) / 2, steps);
}

// Trades edge rows with the neighboring ranks. On a CPU device, mapping copies nothing.
static void exchange_edges(struct session s, cl_mem buffer) {
    cl_int error;
    row *rows = clEnqueueMapBuffer(s.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, sizeof band, 0,
                                   NULL, NULL, &error);
    check(error, "clEnqueueMapBuffer");
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(rows[1], WIDTH, MPI_DOUBLE, above, 0, rows[ROWS + 1], WIDTH, MPI_DOUBLE, below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(rows[ROWS], WIDTH, MPI_DOUBLE, below, 0, rows[0], WIDTH, MPI_DOUBLE, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(clEnqueueUnmapMemObject(s.queue, buffer, rows, 0, NULL, NULL));
}

static void simulate(struct session s) {
    cl_kernel kernel = build_kernel(s, source, "diffuse", "");
    cl_mem buffers[2] = {make_buffer(s, sizeof band, band), make_buffer(s, sizeof band, band)};
    size_t offset[] = {1, 1}, global[] = {WIDTH - 2, ROWS};
    CHECK(clSetKernelArg(kernel, 2, sizeof(int), &(int){WIDTH}));
    for (int step = 0; step < STEPS; step++) {
        exchange_edges(s, buffers[step % 2]);
        CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[1 - step % 2]));
        CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[step % 2]));
        CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 2, offset, global, NULL, 0, NULL, NULL));
    }
    CHECK(clEnqueueReadBuffer(s.queue, buffers[STEPS % 2], CL_TRUE, 0, sizeof band, band, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffers[0]));
    CHECK(clReleaseMemObject(buffers[1]));
    CHECK(clReleaseKernel(kernel));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int y = 1; y <= ROWS; y++)
        for (int x = 0; x < WIDTH; x++)
            band[y][x] = exact(x, y, 0);

    struct session s = open_session();
    cl_uint units;
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    simulate(s);
    close_session(s);

    int wrong = 0;
    for (int y = 1; y <= ROWS; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong += !(fabs(band[y][x] - exact(x, y, STEPS)) < 1e-12);
    printf("rank %d of %d, compute units %u: %s\n", rank, ranks, units, wrong ? "WRONG" : "ok");
    MPI_Finalize();
    return wrong != 0;
}
