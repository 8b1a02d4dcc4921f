// What the macros of test.h expand to.
#pragma once

struct place {
    const char *file;
    int line;
};
#define HERE ((struct place){__FILE_NAME__, __LINE__})

struct element {
    size_t size;
    bool is_float;
};
#define ELEMENT_OF(array)                                                                                    \
    ((struct element){sizeof((array)[0]), _Generic((array)[0], float: true, double: true, default: false)})

struct local_argument {
    size_t size;
};
#define SET_NEXT_ARG(value)                                                                                  \
    {                                                                                                        \
        __auto_type value_ = (value);                                                                        \
        set_argument(HERE, kernel_, index_++, sizeof value_, &value_,                                        \
                     _Generic(value_, struct local_argument: true, default: false));                         \
    }

#define EACH_1(f, a) f(a)
#define EACH_2(f, a, ...) f(a) EACH_1(f, __VA_ARGS__)
#define EACH_3(f, a, ...) f(a) EACH_2(f, __VA_ARGS__)
#define EACH_4(f, a, ...) f(a) EACH_3(f, __VA_ARGS__)
#define EACH_5(f, a, ...) f(a) EACH_4(f, __VA_ARGS__)
#define EACH_6(f, a, ...) f(a) EACH_5(f, __VA_ARGS__)
#define EACH_7(f, a, ...) f(a) EACH_6(f, __VA_ARGS__)
#define EACH_8(f, a, ...) f(a) EACH_7(f, __VA_ARGS__)
#define EACH_9(f, a, ...) f(a) EACH_8(f, __VA_ARGS__)
#define EACH_10(f, a, ...) f(a) EACH_9(f, __VA_ARGS__)
#define EACH_FOR_COUNT(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, n, ...) EACH_##n
#define FOR_EACH(f, ...) EACH_FOR_COUNT(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)(f, __VA_ARGS__)

struct test_case {
    const char *name;
    int line;
    void (*run)(void);
    struct test_case *next;
};
// The cases, in the order of their lines, and the name of the one that is running.
extern struct test_case *test_cases;
extern const char *current_test;

void register_test(const char *name, int line, void (*run)(void));
void check(struct place at, const char *call, cl_int error);
void set_argument(struct place at, cl_kernel kernel, cl_uint index, size_t size, const void *value,
                  bool is_local);

__attribute__((format(printf, 3, 4))) bool expect(struct place at, bool holds, const char *format, ...);
bool expect_equal(struct place at, const char *what, intptr_t got, intptr_t want);
bool expect_string(struct place at, const char *what, const char *got, const char *want);
bool expect_contains(struct place at, const char *what, const char *text, const char *part);
bool expect_error(struct place at, const char *call, cl_int got, cl_int want);
bool expect_array(struct place at, const char *what, const void *got, const void *want, size_t count,
                  struct element element);
bool expect_buffer(struct place at, const char *what, cl_mem buffer, const void *want, size_t count,
                   struct element element);
