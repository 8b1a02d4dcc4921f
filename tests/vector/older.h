// A test that runs all the others of its program again, in a new process for each older instruction set.
#pragma once

#include "support/test.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(all_hold_on_older_instruction_sets) {
    if (getenv("TREFOIL_CPU"))
        return;
    const char *levels[] = {"x86-64-v2", __builtin_cpu_supports("avx2") ? "x86-64-v3" : "x86-64-v2"};
    for (size_t i = 0; i < COUNT(levels); i++) {
        setenv("TREFOIL_CPU", levels[i], 1);
        pid_t child;
        int status = -1;
        if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *[]){"older", NULL}, environ) == 0)
            waitpid(child, &status, 0);
        EXPECTF(status == 0, "with %s", levels[i]);
    }
}
