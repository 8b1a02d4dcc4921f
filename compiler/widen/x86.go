package widen

import "trefoil/compiler/llvm"

// CPU is what the widener knows of the target.
type CPU struct {
	VectorBytes int

	avx, avx2, avx512 bool
	amd, fastGather   bool
}

// Describe asks a machine what it can do.
func Describe(machine llvm.Machine, vectorBytes int) CPU {
	return CPU{
		VectorBytes: vectorBytes, avx: machine.Has("avx"), avx2: machine.Has("avx2"), avx512: machine.Has("avx512bw"),
		amd: machine.Has("sse4a"), fastGather: machine.Has("avxvnni") && !machine.Has("sse4a"),
	}
}

const integerRegisters = 14

func (c CPU) registers() int {
	if c.avx512 {
		return 32
	}
	return 16
}

// HasMaskRegisters reports whether vectors of booleans have registers of their own. An access to some
// of a vector's elements is then as fast as one to all.
func (c CPU) HasMaskRegisters() bool { return c.avx512 }

// masksWell reports whether there is any instruction for such an access, with elements of this size.
func (c CPU) masksWell(size int64) bool { return c.avx512 || size >= 4 && c.avx }

// gathersWell reports whether a gather or scatter instruction beats an access for each lane. AMD's are
// slow, and so are those of Intel's older cores with current microcode, but they do save the masking.
func (c CPU) gathersWell(size int64, store, masked bool) bool {
	return size >= 4 && (c.avx512 && masked || c.fastGather && (c.avx512 || !store))
}

// gatherCycles returns the time that each lane of a gather or a scatter takes.
func (c CPU) gatherCycles(size int64, store, masked bool) float64 {
	switch {
	case store && masked && (c.amd || !c.avx512):
		return 4
	case store:
		return 2
	case masked && size < 4: // there is no instruction, and each address goes through a blend
		return 3
	case masked && !c.fastGather:
		return 1.6
	}
	return 0.9
}

// widestForwardedStore returns the bytes of the widest store from which a load can take any one element
// without waiting for the cache.
func (c CPU) widestForwardedStore() int {
	if c.amd {
		return cacheLine
	}
	return cacheLine / 2
}

// section returns among how many elements of two vectors one quick instruction can shuffle. Before
// AVX-512, elements stay in their 16 bytes, and only those move as a whole.
func (c CPU) section(t llvm.Type) int {
	if c.avx512 {
		return t.Len()
	}
	return min(t.Len(), 128/t.Elem().Bits())
}

// Pairs reports whether two source vectors of 16 bytes may share a register. With AVX-512, there are
// registers enough to give each element its own.
func (c CPU) Pairs() bool { return c.avx2 && !c.avx512 }

// permutation names the intrinsic that permutes the lanes of a vector of words, if there is one.
func (c CPU) permutation(t llvm.Type) string {
	switch {
	case t.Len() == 16 && c.avx512:
		return "llvm.x86.avx512.permvar.si.512"
	case t.Len() == 8 && c.avx2:
		return "llvm.x86.avx2.permd"
	}
	return ""
}

// hideTruncation keeps LLVM from folding a truncation into a masked store. If the mask of that turns out
// to have a single lane, LLVM 22 stores the element at its full width.
func (w *widener) hideTruncation(v llvm.Value) llvm.Value {
	t := v.Type()
	if !w.avx512 || !t.Elem().IsInt() || t.Elem().Bits() == 64 {
		return v
	}
	whole := max(t.Len(), 32/t.Elem().Bits())
	return w.Slice(w.Hide(w.Slice(v, 0, whole)), 0, t.Len())
}

const cacheLine = 64

// stream stores past the caches. Were it not volatile, LLVM would merge it with a plain store.
func (w *widener) stream(value, address llvm.Value, alignment int64) {
	store := w.Store(value, address)
	store.SetAlignment(uint64(alignment))
	store.MakeVolatile()
	store.Annotate("nontemporal", w.NodeOf(w.i32(1).Node()))
}

// EndStreams makes the stores that bypassed the caches visible to other cores.
func EndStreams(b llvm.Builder) { b.Intrinsic("llvm.x86.sse.sfence", b.Void()) }
