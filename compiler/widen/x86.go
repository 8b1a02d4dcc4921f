package widen

import "trefoil/compiler/llvm"

// masksWell reports whether the CPU can load and store some of a vector's elements of that size.
func (w *widener) masksWell(size int64) bool {
	return w.Machine.Has("avx512bw") || size >= 4 && w.Machine.Has("avx")
}

// gathersWell reports whether a gather or scatter instruction beats an access for each lane.
func (w *widener) gathersWell(size int64, store, _ bool) bool {
	return size >= 4 && (w.Machine.Has("avx512f") || !store && w.Machine.Has("fast-gather"))
}

// permutation names the intrinsic that permutes the lanes of a vector of words, if there is one.
func (w *widener) permutation(t llvm.Type) string {
	switch {
	case t.Len() == 16 && w.Machine.Has("avx512f"):
		return "llvm.x86.avx512.permvar.si.512"
	case t.Len() == 8 && w.Machine.Has("avx2"):
		return "llvm.x86.avx2.permd"
	}
	return ""
}
