package llvm

import "iter"

// Terms yields what a GEP adds to its base: each index that is not constant with its factor in bytes,
// and each constant number of bytes with a nil index.
func (m Module) Terms(gep Value) iter.Seq2[Value, int64] {
	return func(yield func(Value, int64) bool) {
		t := gep.SourceType()
		for i, index := range gep.Operands()[1:] {
			n, constant := index.Int()
			var bytes int64
			if i > 0 && t.IsStruct() {
				bytes, n, t = int64(m.OffsetOf(t, int(n))), 1, t.Field(int(n))
			} else {
				if i > 0 {
					t = t.Elem()
				}
				bytes = int64(m.SizeOf(t))
			}
			if constant {
				index, bytes = Value{}, bytes*n
			}
			if !yield(index, bytes) {
				return
			}
		}
	}
}
