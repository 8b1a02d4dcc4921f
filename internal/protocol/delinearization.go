package protocol

// A range is delinearized only into at least FewestRows rows, of at least ShortestRow work-items each.
const (
	ShortestRow = 16
	FewestRows  = 8
)

// Delinearization describes code that runs a range of one dimension as rows, of which the last may be short. The
// LocalSize and NumGroups of its Launch describe that 2-D range. All other code has the zero value.
type Delinearization struct {
	Length uint64 // of a row, unless that is ByArg
	ByArg  bool
	Arg    int // the integer argument that has the length
}

// Rows returns the length and the number of the rows, or false if the code cannot run that range.
func (d Delinearization) Rows(global [3]uint64, argument func(index int) uint64) ([3]uint64, bool) {
	if d == (Delinearization{}) {
		return global, true
	}
	length := d.Length
	if d.ByArg {
		length = argument(d.Arg)
	}
	if length < ShortestRow || length > global[0]/FewestRows {
		return global, false
	}
	return [3]uint64{length, (global[0] + length - 1) / length, 1}, true
}
