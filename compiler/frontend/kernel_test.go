package frontend

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"trefoil/internal/program"
)

func TestKernelDescription(t *testing.T) {
	prog := clean(t, build(t, `
		typedef float real;
		typedef struct { char tag; int3 v; } Record;
		typedef sampler_t Sampler;
		__attribute__((reqd_work_group_size(8, 2, 1), vec_type_hint(ushort4)))
		kernel void k(char c, global const volatile real *restrict g, Record r, constant unsigned *t,
		              local int *l, write_only image2d_t i, Sampler s) {}`, ""))
	got := prog.Kernels[0]
	got.PrivateSize = 0
	want := program.Kernel{
		Name: "k", Attributes: "reqd_work_group_size(8,2,1) vec_type_hint(ushort4)", RequiredSize: [3]uint32{8, 2, 1},
		ArgsSize: 80, Uses: program.UsesGroups,
		Args: []program.Arg{
			{Name: "c", TypeName: "char", BaseType: "char", Size: 1},
			{
				Name: "g", TypeName: "real*", BaseType: "float*", Kind: program.ArgGlobal, Offset: 8, Size: 8,
				Const: true, Restrict: true, Volatile: true,
			},
			{Name: "r", TypeName: "Record", BaseType: "Record", Offset: 16, Size: 32},
			{Name: "t", TypeName: "uint*", BaseType: "uint*", Kind: program.ArgConstant,
				Const: true, Offset: 48, Size: 8},
			{Name: "l", TypeName: "int*", BaseType: "int*", Kind: program.ArgLocal, Offset: 56, Size: 8},
			{
				Name: "i", TypeName: "image2d_t", BaseType: "image2d_t", Kind: program.ArgImage,
				Access: program.AccessWriteOnly, Offset: 64, Size: 8,
			},
			{Name: "s", TypeName: "Sampler", BaseType: "sampler_t", Kind: program.ArgSampler, Offset: 72, Size: 8},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNeedsFollowCalls(t *testing.T) {
	prog := clean(t, build(t, `
		void deep(void) { int a[1000]; printf("%d", a[0]); }
		kernel void plain(global int *x) { x[get_global_id(0)] = get_global_size(0); }
		kernel void tiled(void) { local int tile[10]; tile[3] = 1; }
		kernel void caller(void) { local char own[5]; own[0] = 1; tiled(); tiled(); deep(); }
		kernel void grouped(global int *x) { *x = get_num_groups(0); }
		kernel void lanes(global int *x) { *x = get_sub_group_local_id(); }`, "-cl-std=CL3.0"))
	type summary struct {
		Uses             program.Uses
		Local, Thousands uint64
	}
	got := map[string]summary{}
	for _, k := range prog.Kernels {
		got[k.Name] = summary{k.Uses, k.LocalSize, k.PrivateSize / 1000}
	}
	want := map[string]summary{
		"plain":   {},
		"tiled":   {program.UsesGroups, 40, 0},
		"caller":  {program.UsesGroups | program.UsesPrintf, 45, 4},
		"grouped": {program.UsesGroups, 0, 0},
		"lanes":   {program.UsesGroups | program.UsesSubGroups, 0, 0},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
