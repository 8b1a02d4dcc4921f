package compiler

import (
	"slices"
	"sync"

	"trefoil/compiler/frontend"
	"trefoil/internal/program"
)

// The bounds on the executables that are remembered. The newest is kept whatever its size.
const (
	maxRecent      = 64
	maxRecentBytes = 16 << 20 // of bitcode, which grows about tenfold when it is read
)

// recent remembers the executables that were used last, because their other kernels are likely next.
type recent struct {
	mutex   sync.Mutex
	entries []*remembered // the newest first
}

type remembered struct {
	digest program.Digest
	size   int
	open   func() (*frontend.Executable, error)
}

// add returns the entry for a digest. If there is none, it makes one, unless bitcode is empty.
func (r *recent) add(digest program.Digest, bitcode []byte) *remembered {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var entry *remembered
	switch i := slices.IndexFunc(r.entries, func(e *remembered) bool { return e.digest == digest }); {
	case i >= 0:
		entry = r.entries[i]
		r.entries = slices.Delete(r.entries, i, i+1)
	case len(bitcode) > 0:
		open := func() (*frontend.Executable, error) { return frontend.OpenExecutable(bitcode) }
		entry = &remembered{digest, len(bitcode), sync.OnceValues(open)}
	default:
		return nil
	}
	r.entries = slices.Insert(r.entries, 0, entry)
	r.forgetOldest()
	return entry
}

func (r *recent) forgetOldest() {
	total := 0
	for i, entry := range r.entries {
		if total += entry.size; i > 0 && (total > maxRecentBytes || i == maxRecent) {
			r.entries = slices.Delete(r.entries, i, len(r.entries))
			return
		}
	}
}
