// The default main. It is alone in its file so that a test may define its own.
#include "support/test.h"

static int run_cases(const char *name) {
    int count = 0;
    for (const struct test_case *c = test_cases; c; c = c->next) {
        if (name && strcmp(name, c->name) != 0)
            continue;
        current_test = c->name;
        printf("%s\n", c->name);
        fflush(stdout);
        c->run();
        count++;
    }
    return count;
}

int main(int argc, char **argv) {
    set_up();
    if (argc == 1)
        EXPECTF(run_cases(NULL), "there is no test");
    for (int i = 1; i < argc; i++)
        EXPECTF(run_cases(argv[i]), "there is no test named %s", argv[i]);
    CHECK(clFinish(queue));
    puts(test_status() ? "FAILED" : "ok");
    return test_status();
}
