// Debian's static LLVM and libgcc call two functions that are newer than glibc 2.34, which Amazon Linux 2023
// and RHEL 9 have. The compiler process of a portable package gets these instead.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

uint32_t arc4random(void) {
    uint32_t number;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        abort();
    return number;
}

// The unwinder asks only for the table of frames. All the C++ is in the program, whose table the linker
// names.
int _dl_find_object(void *address, struct dl_find_object *result) {
    extern char __GNU_EH_FRAME_HDR[] __attribute__((visibility("hidden")));
    *result = (struct dl_find_object){.dlfo_eh_frame = __GNU_EH_FRAME_HDR};
    return 0;
}
