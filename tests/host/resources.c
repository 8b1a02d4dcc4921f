// When the process runs out of something, calls give errors, and work again once there is enough.
#include "host/host.h"

#include <linux/capability.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static void set_limit(int resource, rlim_t value) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    EXPECT(setrlimit(resource, &limit) == 0);
}

// The limit on processes does not bind root. The real user decides that, and the effective one owns files.
static void become_subject_to_limits(void) {
    if (getuid() != 0)
        return;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {0};
    EXPECT(setresuid(65533, 0, 0) == 0 && syscall(SYS_capset, &header, none) == 0);
}

static void expect_no_start(int resource, rlim_t value) {
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    set_limit(resource, value);
    EXPECT_CREATE_ERROR(CL_OUT_OF_HOST_MEMORY, clCreateContext, NULL, 1, &device, NULL, NULL);
    set_limit(resource, RLIM_INFINITY);
    set_up();
    CHECK(clReleaseMemObject(make_buffer(4, NULL)));
}

TEST(too_little_address_space_to_start) { expect_no_start(RLIMIT_AS, 512 << 20); }

TEST(too_little_memory_to_start) { expect_no_start(RLIMIT_DATA, 16 << 20); }

TEST(too_few_descriptors_to_start) { expect_no_start(RLIMIT_NOFILE, 4); }

TEST(too_few_threads_to_start) {
    become_subject_to_limits();
    expect_no_start(RLIMIT_NPROC, 3);
}

static bool is_shortage(cl_int error) {
    return error == CL_OUT_OF_HOST_MEMORY || error == CL_OUT_OF_RESOURCES ||
           error == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static cl_program new_program(void) {
    const char *source = text("#define FACTOR 2 // %s\n%s", current_test, scale_source);
    return CREATE(clCreateProgramWithSource, context, 1, &source, NULL);
}

TEST(descriptors_run_out) {
    EXPECT_SUCCESS(IN_CHILD(set_up_and_compute(2)));
    set_up();
    cl_program program = new_program();
    set_limit(RLIMIT_NOFILE, 0);
    EXPECT_ERROR(CL_OUT_OF_RESOURCES, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    EXPECT_CONTAINS(build_log(program), "too many open files");
    set_limit(RLIMIT_NOFILE, 1024);
    compute(2);
}

TEST(threads_run_out) {
    EXPECT_SUCCESS(IN_CHILD(set_up_and_compute(2)));
    become_subject_to_limits();
    set_up();
    set_limit(RLIMIT_NPROC, 1);
    for (int i = 0; i < 200; i++)
        EXPECT_ERROR(CL_OUT_OF_RESOURCES, clBuildProgram(new_program(), 0, NULL, NULL, NULL, NULL));
    cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    EXPECT(other != NULL);
    compute(2);
}

static void limit_address_space(long spare_megabytes) {
    rlim_t used = atol(read_file("/proc/self/statm")) * getpagesize();
    set_limit(RLIMIT_AS, used + (spare_megabytes << 20));
}

TEST(buffers_use_up_the_address_space) {
    set_up_and_compute(2);
    cl_program program = new_program();
    limit_address_space(1024);
    static cl_mem buffers[100000];
    size_t count = 0;
    cl_int error;
    for (size_t size = 64 << 20; size >= 1024; size /= 4) {
        while (count < COUNT(buffers) && (buffers[count] = clCreateBuffer(context, 0, size, NULL, &error)))
            count++;
        EXPECT(is_shortage(error));
    }
    EXPECT(is_shortage(clBuildProgram(program, 0, NULL, NULL, NULL, NULL)));
    while (count > 0)
        CHECK(clReleaseMemObject(buffers[--count]));
    compute(3);
}

TEST(objects_use_up_the_address_space) {
    set_up_and_compute(2);
    limit_address_space(200);
    cl_int error;
    while (clCreateUserEvent(context, &error))
        ;
    EXPECT_ERROR(CL_OUT_OF_HOST_MEMORY, error);
    set_limit(RLIMIT_AS, RLIM_INFINITY);
    compute(2);
}

TEST(a_source_does_not_fit) {
    set_up();
    size_t length = 1 << 30;
    const char *source = calloc(length, 1);
    limit_address_space(512);
    EXPECT_CREATE_ERROR(CL_OUT_OF_HOST_MEMORY, clCreateProgramWithSource, context, 1, &source, &length);
    compute(2);
}

TEST(two_gigabytes_of_address_space_are_enough) {
    set_limit(RLIMIT_AS, 2048l << 20);
    set_up_and_compute(4);
}

static sem_t allocated;

// The thread stays, so that no other can have its arena.
static void *allocate(void *unused) {
    void *volatile block = malloc(1);
    free(block);
    sem_post(&allocated);
    pause();
    return unused;
}

TEST(arenas_of_malloc_do_not_use_up_the_address_space) {
    set_limit(RLIMIT_AS, 2200l << 20);
    set_up();
    sem_init(&allocated, 0, 0);
    for (int i = 0; i < 12 && EXPECT(pthread_create(&(pthread_t){0}, NULL, allocate, NULL) == 0); i++)
        sem_wait(&allocated);
    CHECK(clReleaseMemObject(make_buffer(128 << 20, NULL)));
}
