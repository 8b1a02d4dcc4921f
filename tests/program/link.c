// Separate compilation, embedded headers, libraries and linking.
#include "program/program.h"

static const char *const caller =
    SOURCE(int value(void); kernel void get(global int *out) { *out = value(); });
static const char *const callee = SOURCE(int value(void) { return 42; });

TEST(objects_and_libraries) {
    cl_program object = compiled(callee), library = LINKED("-create-library", object);
    cl_program executable = LINKED(NULL, compiled(caller), library);
    EXPECT_EQ(BINARY_TYPE(object), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    EXPECT_EQ(BINARY_TYPE(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    EXPECT_EQ(BINARY_TYPE(executable), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    EXPECT_CREATE_ERROR(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, compiled(caller), "get");
    EXPECT_EQ(result_of(executable), 42);
    EXPECT_EQ(result_of(LINKED(NULL, compiled(caller), compiled("int value(void) { return 7; }"))), 7);
}

TEST(the_first_embedded_header_of_a_name_counts) {
    cl_program headers[] = {from_source("#define VALUE 1"), from_source("#define VALUE 2")};
    const char *names[] = {"a/b.h", "a/b.h"};
    for (int first = 0; first < 2; first++) {
        cl_program program = from_source("#include <a/b.h>\nint value(void) { return VALUE; }");
        CHECK(clCompileProgram(program, 0, NULL, NULL, 2 - first, headers + first, names, NULL, NULL));
        EXPECT_EQ(result_of(LINKED(NULL, compiled(caller), program)), first + 1);
    }
}

static cl_int compile(cl_program program, const char *options, cl_uint count, cl_program *headers,
                      const char **names) {
    return clCompileProgram(program, 0, NULL, options, count, headers, names, NULL, NULL);
}

static cl_program foreign_program(void) {
    cl_context other = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
    return CREATE(clCreateProgramWithSource, other, 1, (const char **)&callee, NULL);
}

TEST(compile_errors) {
    cl_program program = from_source(callee), foreign = foreign_program();
    const char *name = "name.h";
    EXPECT_ERROR(CL_INVALID_VALUE, compile(program, NULL, 0, &program, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, compile(program, NULL, 0, NULL, &name));
    EXPECT_ERROR(CL_INVALID_VALUE, compile(program, NULL, 1, &program, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, compile(program, NULL, 1, NULL, &name));
    EXPECT_ERROR(CL_INVALID_PROGRAM, compile(program, NULL, 1, (cl_program *)&queue, &name));
    EXPECT_ERROR(CL_INVALID_CONTEXT, compile(program, NULL, 1, &foreign, &name));
    EXPECT_ERROR(CL_INVALID_COMPILER_OPTIONS, compile(program, "-no-such-option", 0, NULL, NULL));
    EXPECT_ERROR(CL_COMPILE_PROGRAM_FAILURE, compile(from_source("nonsense"), NULL, 0, NULL, NULL));
    EXPECT_ERROR(CL_INVALID_OPERATION,
                 compile(from_binary(binary_of(compiled(callee))), NULL, 0, NULL, NULL));
}

#define EXPECT_LINK_ERROR(want, options, count, inputs)                                                      \
    EXPECT_CREATE_ERROR(want, clLinkProgram, context, 0, NULL, options, count, inputs, NULL, NULL)

TEST(link_errors) {
    cl_program object = compiled(callee), foreign = foreign_program(), executable = LINKED(NULL, object);
    cl_program one_unbuilt[] = {object, from_source(caller)};
    cl_device_id stranger = sub_device();
    EXPECT_LINK_ERROR(CL_INVALID_VALUE, NULL, 0, NULL);
    EXPECT_LINK_ERROR(CL_INVALID_VALUE, NULL, 0, &object);
    EXPECT_LINK_ERROR(CL_INVALID_VALUE, NULL, 1, NULL);
    EXPECT_LINK_ERROR(CL_INVALID_PROGRAM, NULL, 1, (cl_program *)&queue);
    EXPECT_LINK_ERROR(CL_INVALID_CONTEXT, NULL, 1, &foreign);
    EXPECT_LINK_ERROR(CL_INVALID_LINKER_OPTIONS, "-no-such-option", 1, &object);
    EXPECT_LINK_ERROR(CL_INVALID_OPERATION, NULL, 2, one_unbuilt);
    EXPECT_LINK_ERROR(CL_INVALID_OPERATION, NULL, 1, &executable);
    EXPECT_CREATE_ERROR(CL_INVALID_DEVICE, clLinkProgram, context, 1, &stranger, NULL, 1, &object, NULL,
                        NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clLinkProgram, context, 0, NULL, NULL, 1, &object, NULL, &object);
    EXPECT_ERROR(CL_INVALID_OPERATION, build(executable, NULL));
}

static void note_program(cl_program program, void *noted) { *(cl_program *)noted = program; }

TEST(a_failed_link_gives_a_program_with_the_log) {
    cl_program object = compiled(caller), noted = NULL;
    cl_int error;
    cl_program program = clLinkProgram(context, 0, NULL, NULL, 1, &object, note_program, &noted, &error);
    EXPECT_ERROR(CL_LINK_PROGRAM_FAILURE, error);
    EXPECT_EQ(noted, program);
    EXPECT_EQ(STATUS(program), CL_BUILD_ERROR);
    EXPECT_CONTAINS(build_log(program), "value");
}
