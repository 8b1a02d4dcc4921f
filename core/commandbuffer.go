package core

import (
	"sync"

	"trefoil/cl"
)

// CommandBuffer is a list of recorded commands. A replay is one command that runs them in the order of their
// recording, which satisfies every synchronization point.
type CommandBuffer struct {
	Object

	Queue      *Queue
	Properties []uint64 // as given, for CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR
	Flags      uint64
	Asserts    uint64

	// Updating is for the caller to hold while it reads or changes a Dispatch.
	Updating sync.Mutex

	mu         sync.Mutex
	commands   []*RecordedCommand // nil for a launch that still lacks an argument
	missing    int                // the number of nils
	dispatches []*Dispatch
	finalized  bool
	replay     *replay // made at first need, and again after a change
}

// NewCommandBuffer returns an empty command-buffer, whose creator sets its other exported fields.
func NewCommandBuffer(q *Queue) (*CommandBuffer, error) {
	if !q.Ref() {
		return nil, released(cl.InvalidCommandQueue, "queue")
	}
	b := &CommandBuffer{Queue: q}
	b.Init(b)
	return b, nil
}

// Destroy implements Destroyer.
func (b *CommandBuffer) Destroy() {
	for i := range b.commands {
		b.put(i, nil)
	}
	for _, d := range b.dispatches {
		d.Release()
	}
	b.Queue.Unref()
}

// Len returns the number of commands. Their synchronization points are numbered from 1.
func (b *CommandBuffer) Len() uint32 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return uint32(len(b.commands))
}

// Add takes ownership of a command and, for a launch, of its dispatch, and returns its synchronization point. It
// reports false, and takes nothing, once the command-buffer is finalized.
func (b *CommandBuffer) Add(recorded *RecordedCommand, d *Dispatch) (uint32, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.finalized {
		return 0, false
	}
	index := len(b.commands)
	b.commands, b.missing = append(b.commands, nil), b.missing+1
	b.put(index, recorded)
	if d != nil {
		d.Buffer, d.index = b, index
		d.Init(d)
		d.Kernel.Ref()
		b.dispatches = append(b.dispatches, d)
	}
	return uint32(index + 1), true
}

// Apply takes ownership of the changes. Replays that are already enqueued do not see them.
func (b *CommandBuffer) Apply(changes map[*Dispatch]*Change) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for d, change := range changes {
		b.put(d.index, change.Command)
		d.Arguments.Release()
		d.Launch = change.Launch
	}
}

func (b *CommandBuffer) put(index int, recorded *RecordedCommand) {
	if old := b.commands[index]; old != nil {
		old.unref()
		b.missing++
	}
	b.commands[index] = recorded
	if recorded != nil {
		b.missing--
	}
	if b.replay != nil {
		b.replay.Release()
		b.replay = nil
	}
}

// Finalize ends the recording, and reports false if it had ended before.
func (b *CommandBuffer) Finalize() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.finalized
	b.finalized = true
	return !before
}

// State returns a CL_COMMAND_BUFFER_STATE_* value.
func (b *CommandBuffer) State() uint32 {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.finalized:
		return cl.CommandBufferStateRecordingKHR
	case b.missing > 0:
		return cl.CommandBufferStateFinalizedKHR
	}
	return cl.CommandBufferStateExecutableKHR
}
