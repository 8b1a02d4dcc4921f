package backend

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trefoil/internal/protocol"
)

const storeAtIndex = `
declare i64 @__global_id_0() memory(none)
declare void @llvm.trap()

define spir_kernel void @k(ptr addrspace(1) %%out, ptr addrspace(1) %%in, i32 %%n) {
  %%id = call i64 @__global_id_0()
  %%int = trunc i64 %%id to i32
  %s
  %%to = getelementptr i32, ptr addrspace(1) %%out, i64 %%index
  store i32 1, ptr addrspace(1) %%to
  ret void
}`

// Breaks: footprints/all
func TestFootprints(t *testing.T) {
	for name, c := range map[string]struct {
		code string
		want []protocol.AccessBounds // nil if the code is not confined
	}{
		"the id":     {"%index = add i64 %id, 0", []protocol.AccessBounds{{Bytes: 4, Steps: [3]uint64{4}}}},
		"a constant": {"%index = add i64 0, 5", []protocol.AccessBounds{{Bytes: 24}}},
		"a field of records": {
			"%a = mul i32 %int, 3  %b = add i32 %a, 2  %index = sext i32 %b to i64",
			[]protocol.AccessBounds{{Bytes: 12, Steps: [3]uint64{12}}},
		},
		"two accesses": {
			"%p = getelementptr i32, ptr addrspace(1) %out, i64 9  store i32 2, ptr addrspace(1) %p  %index = shl i64 %id, 1",
			[]protocol.AccessBounds{{Bytes: 40, Steps: [3]uint64{8}}},
		},
		"below the id":        {code: "%index = sub i64 %id, 1"},
		"far above the id":    {code: "%index = add i64 %id, 4294967296"},
		"a step that wraps":   {code: "%index = mul i64 %id, 4294967297"},
		"a wrap and back":     {code: "%a = add i32 %int, -1  %b = zext i32 %a to i64  %index = add i64 %b, 1"},
		"a signed byte":       {code: "%a = trunc i64 %id to i8  %index = sext i8 %a to i64"},
		"an argument":         {code: "%index = zext i32 %n to i64"},
		"a loaded index":      {code: "%index = load i64, ptr addrspace(1) %in"},
		"a loaded pointer":    {code: "%p = load ptr, ptr addrspace(1) %in  store i32 2, ptr %p  %index = add i64 %id, 0"},
		"a misaligned vector": {code: "%p = getelementptr i32, ptr addrspace(1) %in, i64 %id  store <4 x i32> zeroinitializer, ptr addrspace(1) %p  %index = add i64 %id, 0"},
		"a trap":              {code: "call void @llvm.trap()  %index = add i64 %id, 0"},
	} {
		code := compile(t, fmt.Appendf(nil, storeAtIndex, c.code), Hooks{})
		if diff := cmp.Diff(c.want, code.AccessBounds); diff != "" || code.CanProveInBounds != (c.want != nil) {
			t.Errorf("%s: confined is %v\n%s", name, code.CanProveInBounds, diff)
		}
	}
}

func TestAFootprintFitsUpToItsLastByte(t *testing.T) {
	f, global := protocol.AccessBounds{Bytes: 8, Steps: [3]uint64{4, 100, 1 << 40}}, [3]uint64{10, 3, 1}
	if !f.Fits(global, 244) || f.Fits(global, 243) || f.Fits([3]uint64{1, 1, 1<<24 + 1}, 1<<20) {
		t.Errorf("%v must take 244 bytes in the range %v, and no step may overflow", f, global)
	}
}
