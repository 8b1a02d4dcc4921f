package transform

import "trefoil/compiler/llvm"

// Frame lays out the private memory of one vector of work-items. Each object holds the copies of all
// lanes together, so that they can be moved with one access.
type Frame struct {
	Lanes       int
	size, align uint64
}

// PerItem returns the bytes that one work-item adds to a frame.
func (f *Frame) PerItem() uint64 { return roundUp(f.size, max(f.align, 4)) }

// Alignment returns that of the most demanding object.
func (f *Frame) Alignment() uint64 { return f.align }

// reserve returns the offset of a new object, whose copies lie e.Size apart.
func (f *Frame) reserve(e Extent) int64 {
	e.Align = max(e.Align, 4)
	offset := roundUp(f.size, e.Align)
	f.size, f.align = offset+e.Size, max(f.align, e.Align)
	return int64(offset) * int64(f.Lanes)
}

// laneAddress returns the address of a work-item's copy of an object in the function's frame.
func laneAddress(b llvm.Builder, offset int64, size uint64) llvm.Value {
	f, i64 := b.Block().Function(), b.Int(64)
	object := b.Offset(f.Param(int(VectorFrame)), i64.Const(offset))
	return b.Offset(object, b.Mul(b.Resize(f.Param(int(Lane)), i64, false), i64.Const(int64(size))))
}
