package core

import (
	"slices"
	"sync"

	"trefoil/cl"
	"trefoil/internal/abi"
)

// MaxDeviceQueueSize is the largest size of an on-device queue, in bytes.
const MaxDeviceQueueSize = 256 << 20

// deviceQueues is a context's on-device queues.
type deviceQueues struct {
	mu       sync.Mutex
	queues   [abi.MaxDeviceQueues]*Queue
	defaults map[Device]*Queue
}

// NewDeviceQueue returns an on-device queue of a size in bytes. If the properties ask for the default one
// and that exists, it returns a new reference to it.
func NewDeviceQueue(c *Context, d Device, properties uint64, list []uint64, size uint32) (*Queue, error) {
	t, isDefault := &c.deviceQueues, properties&cl.QueueOnDeviceDefault != 0
	t.mu.Lock()
	defer t.mu.Unlock()
	if q := t.defaults[d]; isDefault && q != nil && q.Retain() {
		return q, nil
	}
	i := slices.Index(t.queues[:], nil)
	if i < 0 {
		return nil, cl.OutOfResources.Because("the context has %d on-device queues, which is the limit", len(t.queues))
	}
	q, err := NewQueue(c, d, properties, list)
	if err != nil {
		return nil, err
	}
	q.Number, q.Size, t.queues[i] = uint32(i+1), size, q
	if isDefault {
		t.setDefault(q)
	}
	return q, nil
}

// MakeDefault makes an on-device queue the default one of its device.
func (q *Queue) MakeDefault() {
	t := &q.Context.deviceQueues
	t.mu.Lock()
	defer t.mu.Unlock()
	t.setDefault(q)
}

// DefaultQueue returns a device's default on-device queue, or nil.
func (c *Context) DefaultQueue(d Device) *Queue {
	t := &c.deviceQueues
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.defaults[d]
}

func (t *deviceQueues) setDefault(q *Queue) {
	if t.defaults == nil {
		t.defaults = map[Device]*Queue{}
	}
	t.defaults[q.Device] = q
}

func (t *deviceQueues) remove(q *Queue) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.queues[q.Number-1] = nil
	if t.defaults[q.Device] == q {
		delete(t.defaults, q.Device)
	}
}

// refAll gives a launch tree a reference to each of a device's queues. It may use any of them, since a block can
// capture a queue_t.
func (t *deviceQueues) refAll(tree *LaunchTree, d Device) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, q := range t.queues {
		if q != nil && q.Device == d && q.Ref() {
			tree.Queues[i] = q
			if q == t.defaults[d] {
				tree.Default = q
			}
		}
	}
}
