// The queries and errors of queues and events.
#include "api/query.h"

#define PROPERTIES(...) ((const cl_queue_properties[]){__VA_ARGS__, 0})

enum { OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, PROFILING = CL_QUEUE_PROFILING_ENABLE };

static cl_int status_of(cl_event e) {
    return QUERY(cl_int, clGetEventInfo, e, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

TEST(queue_queries) {
    const cl_queue_properties given[] = {CL_QUEUE_PROPERTIES, PROFILING, 0};
    cl_command_queue q = CREATE(clCreateCommandQueueWithProperties, context, device, given);
    cl_queue_properties reported[3];
    CHECK(clGetCommandQueueInfo(q, CL_QUEUE_PROPERTIES_ARRAY, sizeof reported, reported, NULL));
    EXPECT_ARRAY(reported, given, 3);
    EXPECT_EQ(QUERY_SIZE(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY), 0);
    EXPECT_EQ(QUERY(cl_context, clGetCommandQueueInfo, q, CL_QUEUE_CONTEXT), context);
    EXPECT_EQ(QUERY(cl_device_id, clGetCommandQueueInfo, q, CL_QUEUE_DEVICE), device);
    EXPECT_EQ(QUERY(cl_command_queue, clGetCommandQueueInfo, q, CL_QUEUE_DEVICE_DEFAULT), NULL);
    CHECK(clRetainCommandQueue(q));
    EXPECT_EQ(QUERY(cl_uint, clGetCommandQueueInfo, q, CL_QUEUE_REFERENCE_COUNT), 2);
    EXPECT_QUERY_ERROR(CL_INVALID_COMMAND_QUEUE, clGetCommandQueueInfo, q, CL_QUEUE_SIZE);
    EXPECT_QUERY_ERROR(CL_INVALID_VALUE, clGetCommandQueueInfo, q, 0);
}

TEST(bad_queue_properties) {
    const cl_queue_properties *bad[] = {
        PROPERTIES(0x9999, 1),
        PROPERTIES(CL_QUEUE_PROPERTIES, 1 << 20),
        PROPERTIES(CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0),
        PROPERTIES(CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE),
        PROPERTIES(CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT),
        PROPERTIES(CL_QUEUE_SIZE, 1024),
    };
    for (size_t i = 0; i < COUNT(bad); i++)
        EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device, bad[i]);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateCommandQueue, context, device, 1 << 20);
    EXPECT_CREATE_ERROR(CL_INVALID_DEVICE, clCreateCommandQueue, context, NULL, 0);
}

TEST(properties_can_be_changed) {
    cl_command_queue q = CREATE(clCreateCommandQueue, context, device, PROFILING);
    cl_command_queue_properties old;
    CHECK(clSetCommandQueueProperty(q, OUT_OF_ORDER, CL_TRUE, &old));
    EXPECT_EQ(old, PROFILING);
    CHECK(clSetCommandQueueProperty(q, PROFILING, CL_FALSE, NULL));
    EXPECT_EQ(QUERY(cl_ulong, clGetCommandQueueInfo, q, CL_QUEUE_PROPERTIES), OUT_OF_ORDER);
    EXPECT_ERROR(CL_INVALID_VALUE, clSetCommandQueueProperty(q, 1 << 20, CL_TRUE, NULL));
}

TEST(bad_wait_lists) {
    cl_event mine = CREATE(clCreateUserEvent, context), foreign = CREATE(clCreateUserEvent, other_context());
    cl_event untouched = mine, not_event = (cl_event)queue;
    EXPECT_ERROR(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 1, NULL, &untouched));
    EXPECT_ERROR(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 0, &mine, &untouched));
    EXPECT_ERROR(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(queue, 1, &not_event, &untouched));
    EXPECT_ERROR(CL_INVALID_CONTEXT, clEnqueueBarrierWithWaitList(queue, 1, &foreign, &untouched));
    EXPECT_EQ(untouched, mine);
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueMarker(queue, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueWaitForEvents(queue, 0, NULL));
    EXPECT_ERROR(CL_INVALID_EVENT, clEnqueueWaitForEvents(queue, 1, &not_event));
    EXPECT_ERROR(CL_INVALID_CONTEXT, clEnqueueWaitForEvents(queue, 1, &foreign));
    EXPECT_ERROR(CL_INVALID_VALUE, clWaitForEvents(0, &mine));
    EXPECT_ERROR(CL_INVALID_EVENT, clWaitForEvents(2, (cl_event[]){mine, NULL}));
    EXPECT_ERROR(CL_INVALID_CONTEXT, clWaitForEvents(2, (cl_event[]){mine, foreign}));
}

TEST(the_deprecated_calls_order_commands) {
    cl_command_queue q = CREATE(clCreateCommandQueue, context, device, OUT_OF_ORDER);
    cl_event gate = CREATE(clCreateUserEvent, context), marker;
    CHECK(clEnqueueWaitForEvents(q, 1, &gate));
    CHECK(clEnqueueBarrier(q));
    CHECK(clEnqueueMarker(q, &marker));
    CHECK(clFlush(q));
    EXPECT(status_of(marker) > CL_RUNNING);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(QUERY(cl_command_queue, clGetEventInfo, marker, CL_EVENT_COMMAND_QUEUE), q);
    expect_command(marker, CL_COMMAND_MARKER);
}

static cl_event called_event;
static cl_int called_status;

static void note_call(cl_event e, cl_int status, void *user_data) {
    EXPECT_EQ(user_data, 7);
    called_event = e;
    called_status = status;
}

TEST(user_events) {
    cl_event e = CREATE(clCreateUserEvent, context), marker;
    EXPECT_EQ(status_of(e), CL_SUBMITTED);
    EXPECT_EQ(QUERY(cl_command_queue, clGetEventInfo, e, CL_EVENT_COMMAND_QUEUE), NULL);
    EXPECT_EQ(QUERY(cl_context, clGetEventInfo, e, CL_EVENT_CONTEXT), context);
    EXPECT_ERROR(CL_INVALID_VALUE, clSetEventCallback(e, CL_QUEUED, note_call, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clSetEventCallback(e, CL_COMPLETE, NULL, NULL));
    CHECK(clSetEventCallback(e, CL_COMPLETE, note_call, (void *)7));
    EXPECT_ERROR(CL_INVALID_VALUE, clSetUserEventStatus(e, CL_RUNNING));
    CHECK(clSetUserEventStatus(e, -77));
    EXPECT(called_event == e && called_status == -77);
    EXPECT_ERROR(CL_INVALID_OPERATION, clSetUserEventStatus(e, CL_COMPLETE));
    EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &e));
    CHECK(clEnqueueMarker(queue, &marker));
    EXPECT_ERROR(CL_INVALID_EVENT, clSetUserEventStatus(marker, CL_COMPLETE));
}

#define EXPECT_NO_TIMES(e)                                                                                   \
    EXPECT_QUERY_ERROR(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo, e, CL_PROFILING_COMMAND_END)

TEST(profiling_needs_a_complete_command_on_a_profiling_queue) {
    cl_command_queue q = CREATE(clCreateCommandQueue, context, device, PROFILING);
    cl_event gate = CREATE(clCreateUserEvent, context), timed, untimed;
    CHECK(clEnqueueMarkerWithWaitList(q, 1, &gate, &timed));
    CHECK(clEnqueueMarkerWithWaitList(queue, 1, &timed, &untimed));
    EXPECT_NO_TIMES(timed);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &untimed));
    EXPECT_NO_TIMES(gate);
    EXPECT_NO_TIMES(untimed);
    cl_ulong last = 1;
    for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE;
         name++) {
        cl_ulong time = QUERY(cl_ulong, clGetEventProfilingInfo, timed, name);
        EXPECT(time >= last);
        last = time;
    }
    EXPECT_QUERY_ERROR(CL_INVALID_VALUE, clGetEventProfilingInfo, timed, CL_PROFILING_COMMAND_COMPLETE + 1);
}
