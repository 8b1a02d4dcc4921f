// Shorthand for the clGet*Info calls.
#pragma once

#include "support/test.h"

#include <CL/cl_trefoil.h>

// Returns the answer to a query, which must have the size of the type: QUERY(cl_uint, clGetEventInfo, e,
// name).
#define QUERY(type, function, ...)                                                                           \
    ({                                                                                                       \
        type answer_;                                                                                        \
        EXPECT_EQ(QUERY_SIZE(function, __VA_ARGS__), sizeof answer_);                                        \
        CHECK(function(__VA_ARGS__, sizeof answer_, &answer_, NULL));                                        \
        answer_;                                                                                             \
    })

#define QUERY_SIZE(function, ...)                                                                            \
    ({                                                                                                       \
        size_t size_ = SIZE_MAX;                                                                             \
        CHECK(function(__VA_ARGS__, 0, NULL, &size_));                                                       \
        size_;                                                                                               \
    })

// Returns a text, which lasts until this line runs again.
#define QUERY_TEXT(function, ...)                                                                            \
    ({                                                                                                       \
        static char text_[4096];                                                                             \
        CHECK(function(__VA_ARGS__, sizeof text_, text_, NULL));                                             \
        (const char *)text_;                                                                                 \
    })

#define EXPECT_QUERY_ERROR(want, function, ...)                                                              \
    EXPECT_ERROR(want, function(__VA_ARGS__, 64, (char[64]){0}, NULL))

// The end of an enqueue call that has no wait list and no event.
#define NO_EVENTS 0, NULL, NULL

#define SIZES(...) ((const size_t[]){__VA_ARGS__})

static inline cl_context other_context(void) { return CREATE(clCreateContext, NULL, 1, &device, NULL, NULL); }

static inline cl_mem buffer_with(cl_mem_flags flags, size_t size) {
    return CREATE(clCreateBuffer, context, flags, size, NULL);
}

static inline cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
    return CREATE(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION,
                  &(cl_buffer_region){origin, size});
}

// Expects an event to complete as a command of the given type, and releases it.
static inline void expect_command(cl_event event, cl_command_type type) {
    CHECK(clWaitForEvents(1, &event));
    EXPECT_EQ(QUERY(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), type);
    CHECK(clReleaseEvent(event));
}

// Returns an extension's function, of a type from cl_trefoil.h.
#define EXTENSION(name) ((trefoil_##name *)clGetExtensionFunctionAddressForPlatform(platform, #name))
