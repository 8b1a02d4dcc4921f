// Program binaries: those of this release, those stored by earlier ones, and damaged ones.
#include "program/program.h"

#include <glob.h>

static const char *const source = SOURCE(kernel void get(global int *out) { *out = 42; });

TEST(an_executable_reloads) {
    struct binary binary = binary_of(build_program(source, "-DUNUSED"));
    cl_program program = from_binary(binary);
    EXPECT_EQ(STATUS(program), CL_BUILD_NONE);
    EXPECT_EQ(BINARY_TYPE(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    EXPECT_ERROR(CL_INVALID_BUILD_OPTIONS, build(program, "-no-such-option"));
    CHECK(build(program, "-cl-mad-enable"));
    EXPECT_EQ(result_of(program), 42);
    struct binary again = binary_of(program);
    EXPECT(again.size == binary.size && memcmp(again.bytes, binary.bytes, binary.size) == 0);
}

TEST(a_reloaded_kernel_is_not_taken_for_one_whose_name_it_begins) {
    const char *alike = SOURCE(
        kernel void add(global int *out, int step) {
            out[get_global_id(0)] += step * get_local_size(0);
        } kernel void add_one(global int *out) { out[get_global_id(0)] += 1; });
    cl_program program = from_binary(binary_of(build_program(alike, NULL)));
    CHECK(build(program, NULL));
    cl_kernel add_one = CREATE(clCreateKernel, program, "add_one"),
              add = CREATE(clCreateKernel, program, "add");
    cl_mem out = BUFFER_OF(((int[]){0, 100, 200}));
    SET_ARGS(add, out, 10);
    SET_ARGS(add_one, out);
    run_1d(add, 3, 3);
    run_1d(add_one, 2, 1);
    EXPECT_BUFFER(out, ((int[]){31, 131, 230}));
}

TEST(objects_and_libraries_reload) {
    cl_program object = from_binary(binary_of(compiled(source)));
    cl_program library = from_binary(binary_of(LINKED("-create-library", object)));
    EXPECT_EQ(BINARY_TYPE(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    EXPECT_EQ(result_of(LINKED(NULL, library)), 42);
    CHECK(build(object, NULL));
    EXPECT_EQ(result_of(object), 42);
}

static void expect_refused(cl_int want, const unsigned char *bytes, size_t size) {
    cl_int status;
    EXPECT_CREATE_ERROR(want, clCreateProgramWithBinary, context, 1, &device, &size, &bytes, &status);
    EXPECT_ERROR(want, status);
}

TEST(every_cut_and_every_altered_byte_is_refused) {
    struct binary binary = binary_of(build_program(source, NULL));
    for (size_t i = 1; i < binary.size; i++)
        expect_refused(CL_INVALID_BINARY, binary.bytes, i);
    for (size_t i = 0; i < binary.size; i++) {
        binary.bytes[i] ^= 1 << i % 8;
        expect_refused(CL_INVALID_BINARY, binary.bytes, binary.size);
        binary.bytes[i] ^= 1 << i % 8;
    }
    expect_refused(CL_INVALID_BINARY, (const unsigned char *)source, strlen(source));
}

TEST(creation_errors) {
    struct binary binary = binary_of(build_program(source, NULL));
    const unsigned char **bytes = (const unsigned char **)&binary.bytes;
    cl_device_id stranger = sub_device();
    expect_refused(CL_INVALID_VALUE, NULL, binary.size);
    expect_refused(CL_INVALID_VALUE, binary.bytes, 0);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 0, NULL, &binary.size, bytes,
                        NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1, &device, NULL, bytes, NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1, &device, &binary.size, NULL,
                        NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_DEVICE, clCreateProgramWithBinary, context, 1, &stranger, &binary.size,
                        bytes, NULL);
}

static struct binary stored(const char *folder, const char *name) {
    static unsigned char bytes[1 << 20];
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.bin", folder, name);
    FILE *file = fopen(path, "rb");
    if (!EXPECTF(file, "cannot open %s", path))
        exit(1);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (struct binary){bytes, size};
}

// See samples/sample.cl for the arithmetic.
static void expect_sample_runs(cl_program program) {
    cl_kernel kernel = CREATE(clCreateKernel, program, "sample");
    cl_mem out = make_buffer(4 * sizeof(int), NULL);
    SET_ARGS(kernel, out, BUFFER_OF(((float[]){1, 4, 9, 16})), LOCAL(16), ((cl_int2){{100, 1000}}));
    run_1d(kernel, 4, 4);
    EXPECT_BUFFER(out, ((int[]){1407, 1307, 1207, 1107}));
}

TEST(the_samples_of_every_format_version_run) {
    glob_t versions;
    EXPECT_EQ(glob(SOURCE_DIR "/tests/program/samples/v*", 0, NULL, &versions), 0);
    for (size_t i = 0; i < versions.gl_pathc; i++) {
        struct binary sample = stored(versions.gl_pathv[i], "executable");
        cl_program executable = from_binary(sample);
        CHECK(build(executable, NULL));
        expect_sample_runs(executable);
        expect_sample_runs(LINKED(NULL, from_binary(stored(versions.gl_pathv[i], "object"))));
        expect_sample_runs(LINKED(NULL, from_binary(stored(versions.gl_pathv[i], "library"))));
    }
}
