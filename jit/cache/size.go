package cache

import (
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/pkg/errors"
)

// The ledger is a file with one byte for each block that the entries take. Appending is atomic, so
// writers keep it up to date with no lock and with no look at the other entries.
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

// account writes a file and enters it in the ledger, first making room if the cache or its disk is full.
func (c Cache) account(folder *os.Root, name string, entry []byte) error {
	ledger, err := openLedger(folder)
	if err != nil {
		return err
	}
	defer ledger.Close()
	needed, used := blocks(int64(len(entry))), length(ledger)
	if used == 0 || (used+needed)*blockSize > c.Limit {
		trim(folder, ledger, c.Limit*3/4-needed*blockSize)
	}
	// In this order, a writer that is killed leaves no more than the ledger says.
	if _, err = ledger.Write(make([]byte, needed)); err == nil {
		err = folder.WriteFile(name, entry, 0o600)
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		trim(folder, ledger, used*blockSize/2)
	}
	return err
}

func openLedger(folder *os.Root) (*os.File, error) {
	if info, err := folder.Lstat(ledgerName); err == nil && (!info.Mode().IsRegular() || info.Mode()&0o200 == 0) {
		_ = folder.RemoveAll(ledgerName) // If it stays, opening it fails.
	}
	return folder.OpenFile(ledgerName, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
}

func length(file *os.File) int64 {
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// trim evicts entries, and sets the ledger to what is left plus what others have added meanwhile.
func trim(folder *os.Root, ledger *os.File, target int64) {
	before := length(ledger)
	left := evict(folder, target)
	_ = ledger.Truncate(left/blockSize + max(length(ledger)-before, 0)) // Or else the next writer trims again.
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

// list returns the entries, with the drafts that killed writers have left, and the bytes that they take.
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
	info, err := folder.Lstat(ledgerName)
	return err != nil || info.Size() == 0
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
