// A small program for the benchmark to watch. It prints a line when it has its first result, and then
// stays idle until its input ends.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

static const char *source = "kernel void square(global int *a) { int i = get_global_id(0); a[i] = i * i; }";

int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "square", NULL);

    int squares[1024] = {0};
    size_t count = 1024;
    cl_mem buffer = clCreateBuffer(context, 0, sizeof squares, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof squares, squares, 0, NULL, NULL);

    // A failure of any call above shows here.
    for (size_t i = 0; i < count; i++)
        if (squares[i] != i * i)
            return 1;
    puts("ok");
    fflush(stdout);
    return getchar() != EOF;
}
