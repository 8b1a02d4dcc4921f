// Catches what is written to a standard stream.
#include "support/test.h"

#include <sys/mman.h>
#include <unistd.h>

struct capture start_capture(int stream) {
    struct capture capture = {stream, dup(stream), memfd_create("capture", 0)};
    dup2(capture.file, stream);
    return capture;
}

const char *captured(struct capture capture) {
    static char text[1 << 20];
    ssize_t size = pread(capture.file, text, sizeof text - 1, 0);
    text[size < 0 ? 0 : size] = 0;
    return text;
}

const char *end_capture(struct capture capture) {
    dup2(capture.original, capture.stream);
    const char *text = captured(capture);
    close(capture.original);
    close(capture.file);
    return text;
}
