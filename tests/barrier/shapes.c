// One test for each shape of control flow around a barrier.
//
// In a kernel, l is the local id, n the local size and g the group's id; three is an argument. The variable v
// starts as 100 * g + l and is stored at the end. PASS gives each work-item the v of the next one.
#include "support/test.h"

static const char frame[] =
    "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n"
    "#define PASS do { ring[l] = v; SYNC; v = ring[(l + 1) %% n]; SYNC; } while (0)\n"
    "int pass(local int *ring, int l, int n, int v) { PASS; return v; }\n"
    "int pass_many(local int *ring, int l, int n, int v, int times) {\n"
    "    for (;;) { if (times-- == 0) return v; v = pass(ring, l, n, v); }\n"
    "}\n"
    "kernel void shape(global int *data, int three) {\n"
    "    local int ring[64];\n"
    "    int l = get_local_id(0), n = get_local_size(0), g = get_group_id(0), v = data[get_global_id(0)];\n"
    "    %s\n"
    "    data[get_global_id(0)] = v;\n"
    "}\n";

enum { GROUPS = 4 };

// Runs groups of one work-item, of part of a vector, of one vector, and of several with a rest.
static void check_shape(const char *body, int (*want)(int l, int n, int g)) {
    char source[4096];
    snprintf(source, sizeof source, frame, body);
    cl_kernel kernel = build_kernel(source, "");
    static const int sizes[] = {1, 3, 16, 53};
    for (const int *n = sizes; n < sizes + COUNT(sizes); n++) {
        int start[GROUPS * 64], wanted[GROUPS * 64];
        for (int i = 0; i < GROUPS * *n; i++) {
            start[i] = 100 * (i / *n) + i % *n;
            wanted[i] = want(i % *n, *n, i / *n);
        }
        cl_mem data = BUFFER_OF(start);
        SET_ARGS(kernel, data, 3);
        run_1d(kernel, GROUPS * *n, *n);
        EXPECTF(EXPECT_BUFFER_N(data, wanted, GROUPS * *n), "with local size %d", *n);
        CHECK(clReleaseMemObject(data));
    }
    CHECK(clReleaseKernel(kernel));
}

#define SHAPE(name, result, body)                                                                            \
    static int want_##name(int l, int n, int g) { return result; }                                           \
    TEST(name) { check_shape(body, want_##name); }

// The first v of the work-item that is k places on.
#define AFTER(k) (100 * g + (l + (k)) % n)

SHAPE(straight_line, AFTER(2), "PASS; PASS;")
SHAPE(first_statement, AFTER(0) + 1, "SYNC; v++;")
SHAPE(back_to_back, AFTER(1), "SYNC; SYNC; PASS; SYNC;")

SHAPE(in_then_branch, AFTER(g % 2), "if (g % 2) PASS;")
SHAPE(in_both_branches, g % 2 ? AFTER(1) + 7 : AFTER(2), "if (g % 2) { PASS; v += 7; } else { PASS; PASS; }")
SHAPE(in_nested_branches, AFTER(g == 3 ? 2 : g > 0), "if (g > 0) { if (g == three) PASS; PASS; }")
SHAPE(in_branch_on_loaded_value, AFTER(g > 1),
      "ring[l] = v; SYNC; int first = ring[0]; SYNC; if (first > 150) PASS;")
SHAPE(in_branch_on_difference_of_ids, AFTER(g > 0), "if (get_global_id(0) - l > 0) PASS;")
SHAPE(between_divergent_branches, AFTER(1) + (l + 1) % n % 2 * 5 + (l % 3 == 0),
      "if (l % 2) v += 5; PASS; if (l % 3 == 0) v++;")
SHAPE(in_switch_with_fall_through, AFTER(g == 0 ? 2 : g != 2),
      "switch (g) { case 0: PASS; case 1: PASS; break; case 2: break; default: PASS; }")

SHAPE(in_for_loop, AFTER(3), "for (int i = 0; i < three; i++) PASS;")
SHAPE(in_do_loop, AFTER(g + 1), "int i = 0; do PASS; while (i++ < g);")
SHAPE(in_loop_that_never_runs, AFTER(0), "for (int i = three; i < 3; i++) PASS;")
SHAPE(in_loop_condition, AFTER(4), "int i = 0; while (v = pass(ring, l, n, v), i < three) i++;")
SHAPE(in_nested_loops, AFTER(3 * g), "for (int i = 0; i < g; i++) for (int j = 0; j < three; j++) PASS;")
SHAPE(in_inner_and_outer_loop, AFTER(6),
      "for (int i = 0; i < three; i++) { PASS; for (int j = 0; j < i; j++) PASS; }")
SHAPE(in_some_iterations, AFTER(2) + 4, "for (int i = 0; i <= three; i++) { if (i % 2) PASS; v++; }")
SHAPE(in_loop_with_break, AFTER(2 * g + 1), "for (int i = 0;; i++) { PASS; if (i == g) break; PASS; }")
SHAPE(in_loop_with_continue, AFTER(3 + (g > 2 ? 3 : 2)),
      "for (int i = 0; i < three; i++) { PASS; if (i == g) continue; PASS; }")
SHAPE(before_divergent_continue, AFTER(0) + 3 * (l % 2 == 0),
      "for (int i = 0; i < three; i++) { SYNC; if (l % 2) continue; v++; }")
SHAPE(around_divergent_loop, AFTER(2) + (l + 1) % n, "PASS; for (int i = 0; i < l; i++) v++; PASS;")
SHAPE(in_loop_with_uneven_trip_counts, AFTER(3) + l % 5,
      "for (int i = 0; i < three + l % 5; i++) if (i < three) PASS; else v++;")
SHAPE(in_loop_until_the_group_agrees, AFTER(0) + (n > 4 ? 4 : n - 1),
      "for (int left = l % 5;; left--, v++) {"
      "    if (l == 0) ring[0] = 0;"
      "    SYNC; if (left > 0) atomic_or(ring, 1); SYNC;"
      "    int busy = ring[0]; SYNC; if (!busy) break;"
      "}")
SHAPE(in_tree_reduction, 100 * g * n + n * (n - 1) / 2,
      "ring[l] = v;"
      "for (int gap = 32; gap > 0; gap /= 2) { SYNC; if (l < gap && l + gap < n) ring[l] += ring[l + gap]; }"
      "SYNC; v = ring[0];")

SHAPE(skipped_by_goto, AFTER(1 + g % 2), "if (g % 2 == 0) goto last; PASS; last: PASS;")
SHAPE(in_loop_of_gotos, AFTER(3), "int i = 0; again: PASS; if (++i < three) goto again;")
SHAPE(in_loop_with_two_entries, AFTER(6 - g % 2),
      "int i = 0; if (g % 2) goto inside; again: PASS; inside: PASS; if (++i < three) goto again;")
SHAPE(in_loops_left_by_goto, AFTER(g + 1),
      "for (int i = 0;; i++) for (int j = 0; j < three; j++) { PASS; if (i * three + j == g) goto done; } "
      "done:;")

SHAPE(in_function_called_twice, AFTER(2) + 1, "v = pass(ring, l, n, pass(ring, l, n, v) + 1);")
SHAPE(in_nested_function_that_returns_early, AFTER(g + 3),
      "v = pass_many(ring, l, n, pass_many(ring, l, n, v, g), three);")
SHAPE(in_operand_of_conditional, g < 2 ? AFTER(1) : -AFTER(0), "v = g < 2 ? pass(ring, l, n, v) : -v;")

SHAPE(after_return_of_whole_group, AFTER(g != 1), "if (g == 1) return; PASS;")
SHAPE(in_loop_with_return, AFTER(g < 3 ? 0 : 3),
      "for (int i = 0; i < three; i++) { PASS; if (i == g) return; }")
SHAPE(before_divergent_return, AFTER(l % 3 != 0), "PASS; if (l % 3 == 0) return;")

SHAPE(with_uniform_value_updated_across, AFTER(0) + 8 * g + 7,
      "int u = g; for (int i = 0; i < three; i++) { SYNC; u = 2 * u + 1; } v += u;")
SHAPE(with_old_and_new_uniform_value_across, AFTER(0) + 23,
      "int old = 0, now = 0; while (now < three) { old = now; SYNC; now++; SYNC; } v += 10 * old + now;")
SHAPE(with_divergent_choice_of_constants_across, AFTER(1) + (l < 2 ? 3 : 9),
      "int u = 9; if (l < 2) u = three; PASS; v += u;")
SHAPE(with_load_overwritten_across, AFTER(0) - 1,
      "int before = data[g * n + l]; SYNC; data[g * n + l] = -1; SYNC; v = before + data[g * n + l];")
SHAPE(with_private_array_across, AFTER(1) + l * (l % 8),
      "int a[8]; for (int i = 0; i < 8; i++) a[i] = l * i; PASS; v += a[l % 8];")
SHAPE(with_private_pointer_across, AFTER(1) + (l % 2 ? 12 : 21),
      "int a = 1, b = 1, *p = l % 2 ? &a : &b; PASS; ++*p; SYNC; v += a + 10 * b;")
SHAPE(with_vector_across, AFTER(1) + 3 * l + g, "int3 w = (int3)(l, 2 * l, g); PASS; v += w.x + w.y + w.z;")
SHAPE(with_exchange_through_global_memory, AFTER(1) + 1,
      "data[g * n + l] = v + 1; barrier(CLK_GLOBAL_MEM_FENCE);"
      "v = data[g * n + (l + 1) % n]; barrier(CLK_GLOBAL_MEM_FENCE);")

SHAPE(
    with_values_that_swap_across, 3 * AFTER(0) + 2 * l,
    "int u = l; for (int i = 0; i < three; i++) { SYNC; int t = u; u = v; v = t; SYNC; } v = 2 * v + 3 * u;")
SHAPE(with_old_and_new_value_across, 12 * AFTER(0),
      "int old = 0; for (int i = 0; i < three; i++) { old = v; v *= 2; SYNC; } v += old;")
SHAPE(with_value_kept_in_some_iterations, AFTER(0) + (g < 3 ? l : 0),
      "for (int i = 0; i < three; i++) { SYNC; if (i == g) v += l; SYNC; }")
SHAPE(with_volatile_id_across, AFTER(1),
      "volatile int own = l; ring[own] = v; SYNC; v = ring[(own + 1) % n];")
SHAPE(around_scattered_copy, 100 * g + l * 7 % n,
      "barrier(CLK_GLOBAL_MEM_FENCE); ring[l] = data[g * n + l * 7 % n];"
      "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); v = ring[l];")
