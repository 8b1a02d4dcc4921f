package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"trefoil/internal/settings"
)

// record is one event of the format.
type record struct {
	Phase    string   `json:"ph"`
	Category string   `json:"cat,omitempty"`
	Name     string   `json:"name"`
	Process  int      `json:"pid"`
	Thread   int      `json:"tid"`
	Time     float64  `json:"ts"`
	Duration *float64 `json:"dur,omitempty"`
	ID       uint64   `json:"id,omitempty"`
	Binding  string   `json:"bp,omitempty"`
	Args     Args     `json:"args,omitempty"`
}

// Each write overwrites the file's ending and adds a new one, so that the file is valid JSON however the process
// ends.
const (
	beginning = `{"displayTimeUnit":"ns","traceEvents":[`
	ending    = "\n]}\n"
)

type file struct {
	mu      sync.Mutex
	file    *os.File // nil after an error
	size    int64    // without the ending
	threads map[int]bool
}

// create starts a timeline. If another process is writing to that name, it adds its own id to it.
func create(name string) (*file, error) {
	f, err := openLocked(name)
	if errors.Is(err, unix.EWOULDBLOCK) {
		f, err = openLocked(fmt.Sprintf("%s.%d", name, os.Getpid()))
	}
	if err != nil {
		return nil, err
	}
	return &file{file: f, size: int64(len(beginning)), threads: map[int]bool{}}, nil
}

func openLocked(name string) (*os.File, error) {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|unix.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, err
	}
	err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if !errors.Is(err, unix.EWOULDBLOCK) {
		err = f.Truncate(0) // Some file systems have no locks.
	}
	if err == nil {
		_, err = f.WriteString(beginning + ending)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *file) write(records []record) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		return
	}
	var text []byte
	for _, r := range f.withThreadNames(records) {
		if f.size > int64(len(beginning)) || text != nil {
			text = append(text, ',')
		}
		r.Process = os.Getpid()
		line, _ := json.Marshal(r) // Args holds only strings and integers.
		text = append(append(text, '\n'), line...)
	}
	if _, err := f.file.WriteAt(append(text, ending...), f.size); err != nil {
		f.giveUp(err)
	}
	f.size += int64(len(text))
}

// giveUp leaves the file as it was before a write that failed.
func (f *file) giveUp(dep error) {
	_, err := f.file.WriteAt([]byte(ending), f.size)
	err = errors.Join(dep, err, f.file.Truncate(f.size+int64(len(ending))), f.file.Close())
	settings.Warnf("the timeline ends here: %v", err)
	f.file = nil
}

func (f *file) withThreadNames(records []record) []record {
	for _, r := range records {
		if f.threads[r.Thread] {
			continue
		}
		f.threads[r.Thread] = true
		if name, err := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/comm", r.Thread)); err == nil {
			args := Args{"name": strings.TrimSuffix(string(name), "\n")}
			records = append(records, record{Phase: "M", Name: "thread_name", Thread: r.Thread, Args: args})
		}
	}
	return records
}
