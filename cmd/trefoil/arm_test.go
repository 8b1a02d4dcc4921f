package main

import (
	"fmt"
	"regexp"
	"testing"
)

// An emulator on another architecture shows neither a missing barrier nor a slow idiom, so this reads the code.
func TestInstructionsForAArch64(t *testing.T) {
	const source = `kernel void k(global %[1]s *out, global const %[1]s *in, volatile global int *flag, int n) {
    int i = get_global_id(0);
    %s
}`
	const n1, v1 = "neoverse-n1", "neoverse-v1"
	const anyLines, atomic = `(?s:.*)`, "(global atomic_int *)out"
	for _, c := range []struct{ name, cpu, element, body, want, unwanted string }{
		{"a volatile store releases", n1, "int", "out[0] = 1; *flag = 1;", `str.*\n(.*\n){0,3}\s+dmb\s+ish\n`, ""},
		{"a volatile load acquires", n1, "int", "if (*flag) out[i] = in[i];", `ldr.*\n(.*\n){0,3}\s+dmb\s+ish`, ""},
		{"private memory needs no barrier", n1, "int", "volatile int a[2] = {n}; out[i] = a[i & 1];", "str", "dmb"},
		{"a barrier needs none", n1, "int", "out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); out[i]++;", "st", "dmb"},
		{"a fence", n1, "int", "out[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); out[i + n] = 2;", `dmb\s+ish\n`, ""},
		{"an update", n1, "int", "out[i] = atomic_add(flag + in[i], n);", "ldaddal", ""},
		{"an update without LSE", "generic", "int", "out[i] = atomic_add(flag, n);", "ldaxr" + anyLines + "stlxr", ""},
		{"a store", n1, "int", "atomic_store_explicit(" + atomic + ", n, memory_order_release);", "stlr", ""},
		{"a load", n1, "int", "out[i] = atomic_load_explicit(" + atomic + ", memory_order_acquire);", "ldar", ""},

		{"vectors of four", n1, "float4", "out[i] = in[i] / dot(in[i], in[i]);", "ld4" + anyLines + "st4", ""},
		{"pixels of three", n1, "uchar", "uchar3 v = vload3(i, in); out[i] = v.x * 3 + v.y * 5 + v.z;", "ld3", ""},
		{"a short table", n1, "int", "out[i] = in[out[i] & 15] * n + i;", `tbl.*\{( ?v\d+\.16b,?){4}`, ""},
		{"any lane", n1, "int", "int x = in[i]; while (x < n) x *= x; out[i] = x;", "umaxv", ""},
		{"halves", n1, "half", "out[i] = in[i] * in[i] + in[i + n];", `fmla\s+v\d+\.[48]h`, "fcvt"},
		{"fma of halves", n1, "half", "out[i] = fma(in[i], out[i], in[i + n]);", `fmla\s+v\d+\.[48]h`, "fcvt"},
		{"SLEEF", n1, "float", "out[i] = sin(in[i]);", "Sleef_finz_sinf4_u10advsimd", ""},
		{"a long by a constant", n1, "long", "out[i] = in[i] * 14;", `shl\s+v\d+\.2d`, `[us]?m(ul|la)\w*\s+v`},
		{"an int by a long", n1, "long", "out[i] = ((global int *)in)[i] * -1234567l;", `smull2?\s+v`, "umlal"},
		{"a cast", n1, "int", "out[i] = as_float(in[i]);", `fcvtzs\s+v`, "fcm"},
		{"a signaling NaN", n1, "float", "out[i] = in[i] > 1 ? in[i] : 1;", "fcmgt", "fmaxnm"},

		{"SVE", v1, "float", "out[i] = in[i] * in[i + n];", `fmul\s+z`, ""},
		{"a shuffle", v1, "int", "out[i] = sub_group_shuffle(in[i], out[i]);", `tbl\s+z`, ""},
		{"a byte that is widened", v1, "long", "if (n > i) out[i] = 1l >> ((global uchar *)in)[3 * i * i];", "lsr", ""},
		{"a masked store", v1, "int", "if (in[i]) out[i] = n;", `cmpne\s+p` + anyLines + "st1w", ""},
		{"a masked gather", v1, "int", "if (in[i]) out[i] = in[in[i]];", `ld1w.*\[x\d+, z`, ""},
	} {
		code := choiceFor(t, fmt.Sprintf(source, c.element, c.body),
			"--cpu", c.cpu, "--options", "-cl-std=CL3.0", "--asm")
		hasUnwanted := c.unwanted != "" && regexp.MustCompile(`\t`+c.unwanted).MatchString(code)
		if !regexp.MustCompile(c.want).MatchString(code) || hasUnwanted {
			t.Errorf("for %s, want %q and not %q in:\n%s", c.name, c.want, c.unwanted, code)
		}
	}
}
