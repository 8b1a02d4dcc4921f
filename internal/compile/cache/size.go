package cache

import (
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/pkg/errors"
)

// The cache's size is tracked in a ledger: a file with at least one byte for each disk block that the entries take.
// Appending is atomic, so writers keep it up to date without a lock and without listing the folder.
const (
	ledgerName = "ledger"
	blockSize  = 4096
)

// Usage is what a cache holds.
type Usage struct {
	Entries int
	Bytes   int64
}

func blocks(size int64) int64 { return (size + blockSize - 1) / blockSize }

// account runs store, which adds size bytes to the folder, and adds them to the ledger. It makes room if the cache or
// its disk is full.
func (c Cache) account(folder *os.Root, size int64, store func() error) error {
	// The ledger is written first, so that it overestimates if the writer is killed.
	ledger, err := c.charge(folder, size)
	if err == nil {
		defer ledger.Close()
		err = store()
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		_, used := list(folder)
		trim(folder, used/2)
	}
	if err == nil && replaced(folder, ledger) { // The writer that started the new ledger may have missed the entry.
		if next, err := c.charge(folder, size); err == nil {
			next.Close()
		}
	}
	return err
}

// charge adds size bytes to the ledger, first making room for them, and returns the ledger.
func (c Cache) charge(folder *os.Root, size int64) (*os.File, error) {
	needed := blocks(size) * blockSize
	if used := recorded(folder); used == 0 || used+needed > c.Limit {
		trim(folder, c.Limit*3/4-needed)
	}
	ledger, err := openLedger(folder)
	if err != nil {
		return nil, err
	}
	if err := record(ledger, size); err != nil {
		ledger.Close()
		return nil, err
	}
	return ledger, nil
}

func openLedger(folder *os.Root) (*os.File, error) {
	return folder.OpenFile(ledgerName, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
}

func record(ledger *os.File, size int64) error {
	_, err := ledger.Write(make([]byte, blocks(size)))
	return err
}

// recorded returns the bytes in the ledger, or zero if there is none that can be added to.
func recorded(folder *os.Root) int64 {
	info, err := folder.Lstat(ledgerName)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o200 == 0 {
		return 0
	}
	return info.Size() * blockSize
}

func replaced(folder *os.Root, ledger *os.File) bool {
	held, _ := ledger.Stat() // SameFile is false if either is missing.
	current, _ := folder.Lstat(ledgerName)
	return !os.SameFile(held, current)
}

// trim evicts entries, and begins a new ledger with what is left. If that fails, the next writer trims again.
func trim(folder *os.Root, target int64) {
	left := evict(folder, target)
	_ = folder.RemoveAll(ledgerName)
	ledger, err := openLedger(folder)
	if err != nil {
		return
	}
	defer ledger.Close()
	_ = record(ledger, left)
	// Count again: an entry that arrived during the first listing is only in the old ledger.
	_ = record(ledger, max(evict(folder, target)-left, 0))
}

// evict removes the entries unused for longest until at most target bytes are left, and returns how many are.
func evict(folder *os.Root, target int64) int64 {
	entries, used := list(folder)
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, entry := range entries {
		if used <= target {
			break
		}
		if folder.RemoveAll(entry.Name()) == nil {
			used -= blocks(entry.Size()) * blockSize
		}
	}
	return used
}

// list returns the entries, with the temporary files of killed writers, and the bytes that they take.
func list(folder *os.Root) (entries []fs.FileInfo, used int64) {
	names, _ := fs.ReadDir(folder.FS(), ".") // What cannot be listed cannot be evicted either.
	for _, name := range names {
		if info, err := name.Info(); err == nil && name.Name() != ledgerName {
			entries = append(entries, info)
			used += blocks(info.Size()) * blockSize
		}
	}
	return entries, used
}

// Empty reports whether nothing is stored, without listing the entries.
func (c Cache) Empty() bool {
	folder, err := c.open()
	if err != nil {
		return true
	}
	defer folder.Close()
	return recorded(folder) == 0
}

// Usage counts the entries. It fails if the cache cannot be used.
func (c Cache) Usage() (Usage, error) {
	folder, err := c.create()
	if err != nil {
		return Usage{}, err
	}
	defer folder.Close()
	entries, used := list(folder)
	return Usage{len(entries), used}, nil
}

// Clear removes every entry. Programs that are running are not disturbed.
func (c Cache) Clear() error {
	folder, err := c.create()
	if err != nil {
		return err
	}
	defer folder.Close()
	if left := evict(folder, -1); left > 0 {
		return errors.Errorf("%d bytes in %s could not be removed", left, c.Folder)
	}
	return folder.RemoveAll(ledgerName)
}
