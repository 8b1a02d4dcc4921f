// The native method of Host.java.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem counter;

// Any failure here shows in the first launch.
__attribute__((constructor)) static void set_up(void) {
    const char *source = "kernel void count(global int *n) { ++*n; }";
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
    cl_device_id device = NULL;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    kernel = clCreateKernel(program, "count", NULL);
    counter = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0}, NULL);
}

// Returns the number of launches so far, or an error code.
int Java_Host_launch(void *environment, void *class, unsigned char wild) {
    int count;
    cl_event launch;
    return clSetKernelArg(kernel, 0, sizeof counter, wild ? NULL : &counter)
               ?: clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &launch)
               ?: clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof count, &count, 1, &launch, NULL)
               ?: count;
}
