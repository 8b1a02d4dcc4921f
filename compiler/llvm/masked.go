package llvm

// The accesses to some of a vector's elements. None needs any alignment.

// MaskedLoad reads the wanted elements. The others are zero.
func (b Builder) MaskedLoad(t Type, from, wanted Value) Value {
	return b.Intrinsic("llvm.masked.load", t, from, wanted, t.Zero())
}

// MaskedStore writes the wanted elements.
func (b Builder) MaskedStore(x, to, wanted Value) Value {
	return b.Intrinsic("llvm.masked.store", b.Void(), x, to, wanted)
}

// Gather reads each wanted element from an address of its own. The others are zero.
func (b Builder) Gather(t Type, from, wanted Value) Value {
	return b.Intrinsic("llvm.masked.gather", t, from, wanted, t.Zero())
}

// Scatter writes each wanted element to an address of its own, in order.
func (b Builder) Scatter(x, to, wanted Value) Value {
	return b.Intrinsic("llvm.masked.scatter", b.Void(), x, to, wanted)
}
