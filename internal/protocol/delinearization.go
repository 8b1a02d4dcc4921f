package protocol

// A range can be folded into rows of at least ShortestRow work-items, if it fills FewestRows of them.
const (
	ShortestRow = 16
	FewestRows  = 8
)

// Delinearization describes code that runs a range of one dimension as rows, of which the last may be short. The
// LocalSize and NumGroups of its Launch cut up those rows. The zero Fold is for all other code.
type Delinearization struct {
	Length uint64 // of a row, unless that is ByArg
	ByArg  bool
	Arg    int // the integer argument that has the length
}

// Rows returns the length and the number of the rows, or false if the code cannot run that range.
func (f Delinearization) Rows(global [3]uint64, argument func(index int) uint64) ([3]uint64, bool) {
	if f == (Delinearization{}) {
		return global, true
	}
	length := f.Length
	if f.ByArg {
		length = argument(f.Arg)
	}
	if length < ShortestRow || length > global[0]/FewestRows {
		return global, false
	}
	return [3]uint64{length, (global[0] + length - 1) / length, 1}, true
}
