package core

// Dispatch is a recorded launch, which may be changed later. It lives as long as its command-buffer.
type Dispatch struct {
	Object

	Buffer     *CommandBuffer
	Kernel     *Kernel  // the application's
	Properties []uint64 // as given, for CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR
	Dims       uint32
	Fields     uint64 // the CL_MUTABLE_DISPATCH_* bits of what may change
	Launch

	index int
}

// Launch is the part of a Dispatch that can change.
type Launch struct {
	Arguments *Kernel // a clone that only the dispatch refers to
	Range     Range
}

// Destroy implements Destroyer.
func (d *Dispatch) Destroy() {
	d.Arguments.Release()
	d.Kernel.Unref()
}

// Change is a new launch for a dispatch, with its recorded command.
type Change struct {
	Launch
	Command *RecordedCommand
}

// Discard frees a change that no command-buffer has taken.
func (c *Change) Discard() {
	c.Arguments.Release()
	if c.Command != nil {
		c.Command.Discard()
	}
}
