// Programs that Clang has compiled to SPIR-V behave as they do from source.
#include "modules.h"

enum { ITEMS = 64, WORDS = 16 * ITEMS };

static void run(cl_program program, const char *name, int results[WORDS]) {
    int in[ITEMS + 4];
    srand48(1);
    for (size_t i = 0; i < COUNT(in); i++)
        in[i] = mrand48();
    cl_kernel kernel = CREATE(clCreateKernel, program, name);
    cl_mem out = make_buffer(WORDS * sizeof(int), NULL), input = BUFFER_OF(in);
    SET_ARGS(kernel, out, input);
    if (strcmp(name, "images") == 0) {
        cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
        cl_mem image = CREATE(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR, &format, 4, 2, 0, in);
        CHECK(clSetKernelArg(kernel, 2, sizeof image, &image));
    }
    run_1d(kernel, ITEMS, 16);
    read_buffer(out, WORDS * sizeof(int), results);
}

static void compare_with_source(const char *include, const char *command) {
    cl_program translated = built(program_of(module_from(command)), "");
    cl_program source = build_program(include, "-w -cl-std=CL3.0 -I .");
    char names[200];
    CHECK(clGetProgramInfo(source, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    for (char *name = strtok(names, ";"); name; name = strtok(NULL, ";")) {
        int got[WORDS], want[WORDS];
        run(translated, name, got);
        run(source, name, want);
        EXPECTF(EXPECT_ARRAY(got, want, WORDS), "in the kernel %s", name);
    }
}

#define CLANG(file, level) "clang-22 --target=spirv64v1.4 -w -cl-std=CL3.0 " level " -c " file " -o -"
#define KHRONOS(file, level)                                                                                 \
    "clang-15 -target spir64 -w -cl-std=CL2.0 -emit-llvm " level " -c " file " -o - | llvm-spirv-15 - -o -"
#define COMPARE(compiler, file, level) compare_with_source("#include <" file ">", compiler(file, level))

TEST(unoptimized) { COMPARE(CLANG, "kernels.cl", "-O0"); }
TEST(optimized) { COMPARE(CLANG, "kernels.cl", "-O2"); }

TEST(khronos_translator) { COMPARE(KHRONOS, "kernels.cl", "-O0"); }
TEST(extensions) { COMPARE(KHRONOS, "extensions.cl", "-O0"); }

TEST(pipes_and_children) {
    cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES,
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
    CREATE(clCreateCommandQueueWithProperties, context, device, properties);
    cl_program program = built(program_of(module_from(KHRONOS("enqueue.cl", "-O0"))), "");
    cl_kernel kernel = CREATE(clCreateKernel, program, "test");
    cl_mem out = make_buffer(8 * sizeof(int), NULL),
           pipe = CREATE(clCreatePipe, context, 0, sizeof(cl_int2), 4, NULL);
    SET_ARGS(kernel, out, pipe, pipe);
    run_1d(kernel, 1, 1);
    EXPECT_BUFFER(out, ((int[]){1, 41, 0, 17, 6, 6, 16, 16}));
}
