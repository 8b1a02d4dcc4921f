package main

import (
	"fmt"
	"strings"
	"testing"
)

// choiceFor returns what explain says of a kernel on a CPU with 16 vector registers.
func choiceFor(t *testing.T, source string, flags ...string) string {
	t.Helper()
	args := append([]string{"explain", "a.cl", "--cpu", "x86-64-v3", "-l", "64"}, flags...)
	output, _, err := onSource(t, source, args...)
	if err != nil {
		t.Fatal(err, output)
	}
	return output
}

func TestLongWalksDownColumnsKeepTheirLanes(t *testing.T) {
	const source = `kernel void k(global float4 *out, global const float4 *a, global const float4 *b, int n) {
    int x = get_global_id(0);
    float4 sum[4] = {0, 0, 0, 0};
    for (int i = 0; i < n; i++) {
        global const float4 *at = b + x + %s;
        for (int r = 0; r < 4; r++) {
            float4 v = a[4 * i + r];
            sum[r] += v.x * at[0].wzyx + v.y * at[n] + v.z * at[2 * n] + v.w * at[3 * n];
        }
    }
    for (int r = 0; r < 4; r++)
        out[r * n + x] = sum[r];
}`
	for offset, want := range map[string]string{"4 * i * n": "width 8", "1024 * i": "width 8", "i": "width 1"} {
		if got := choiceFor(t, fmt.Sprintf(source, offset)); !strings.Contains(got, want) {
			t.Errorf("with the offset %s, want %s in:\n%s", offset, want, got)
		}
	}
}

func TestTheMasksOfADivergentLoopTakeRegisters(t *testing.T) {
	const source = `kernel void k(global int *out) {
    int count = 0;
    for (%s n = get_global_id(0) + 1; n != 1; count++)
        n = n & 1 ? 3 * n + 1 : n >> 1;
    out[get_global_id(0)] = count;
}`
	for word, want := range map[string]bool{"uint": true, "ulong": false} {
		if got := choiceFor(t, fmt.Sprintf(source, word)); strings.Contains(got, "runs tiles") != want {
			t.Errorf("with %s, running several vectors at once should be %t:\n%s", word, want, got)
		}
	}
}

func TestTwoSourceVectorsShareARegisterAcrossALoop(t *testing.T) {
	const source = `kernel void k(global float4 *out, global const float4 *in, int n) {
    int x = get_global_id(0);
    float4 sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[x + i] * in[i];
    out[x] = sum;
}`
	code := choiceFor(t, source, "--ir")
	if !strings.Contains(choiceFor(t, source), "width 1") || !strings.Contains(code, "phi <8 x float>") ||
		!strings.Contains(code, "@llvm.fma.v8f32") {
		t.Errorf("want the sums of two work-items in one vector:\n%s", code)
	}
}

func TestARangeIsDelinearizedWhereThatPays(t *testing.T) {
	const source = `kernel void k(global float *out, global const float *in, int w, int h) {
    int i = %s, row = i / w, column = i %% w;
    if (i < w * h)
        out[i] = %s;
}`
	for _, id := range []string{"get_global_id(0)", "get_group_id(0) * get_local_size(0) + get_local_id(0)"} {
		for value, want := range map[string]bool{"in[column * h + row]": true, "exp(in[i]) + row + column": false} {
			if got := choiceFor(t, fmt.Sprintf(source, id, value)); strings.Contains(got, "runs as rows") != want {
				t.Errorf("with %s and %s, running as rows should be %t:\n%s", id, value, want, got)
			}
		}
	}
}

func TestManyStreamsOfALargeLaunchArePrefetched(t *testing.T) {
	const source = `kernel void k(global float *out, global const float *in, int n) {
    int i = get_global_id(0);
    float sum = 0;
    #pragma unroll
    for (int k = 0; k < 10; k++)
        sum += in[i + %s];
    out[i] = sum;
}`
	t.Setenv("TREFOIL_PASSES", "stream=1")
	for offset, want := range map[string]bool{"k * n": true, "k * 4096": true, "k * 3": false, "k % 4 * n + k": false} {
		if got := choiceFor(t, fmt.Sprintf(source, offset), "--ir"); strings.Contains(got, "llvm.prefetch") != want {
			t.Errorf("with the offset %s, prefetching should be %t:\n%s", offset, want, got)
		}
	}
}

func TestChoicesForIrregularKernels(t *testing.T) {
	const source = `kernel void k(global int *out, global const int *in, global const float *x, int n) {
    int i = get_global_id(0), y = get_global_id(1);
    %s
}`
	for _, c := range []struct{ name, body, want, unwanted string }{
		{"a filter", "for (int j = 0, at = i * n; j < n; j++) if (in[i * n + j] < n) out[at++] = j;", "width 16", ""},
		{"a chain of links", "for (int j = 0; j < 32; j++) i = in[i]; out[get_global_id(0)] = i;", "width 16", ""},
		{"a sparse row", "float s = 0; for (int j = in[i]; j < in[i + 1]; j++) s += x[out[j]] / x[j]; out[i] = s;",
			"one at a time", ""},
		{"a short table", "out[i] = in[out[i] & 63];", "width 16", "gather"},
		{"a triangle", "if (i < y) out[i * n + y] = out[y * n + i];", "runs tiles", " 1 1]"},
		{"a wide state", `ulong s[25];
            for (int j = 0; j < 25; j++) s[j] = in[j * n + i];
            for (int r = 0; r < n; r++)
                for (int j = 0; j < 25; j++) s[j] = rotate(s[j], 5ul) ^ ~s[(j + 1) % 25] & s[(j + 7) % 25];
            out[i] = s[0];`, "width 8", ""},
	} {
		got := choiceFor(t, fmt.Sprintf(source, c.body), "--cpu", "x86-64-v4", "--narrow", "2")
		if !strings.Contains(got, c.want) || c.unwanted != "" && strings.Contains(got, c.unwanted) {
			t.Errorf("for %s, want %q and not %q in:\n%s", c.name, c.want, c.unwanted, got)
		}
	}
}
