package cache

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"trefoil/internal/codec"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

func newCache(t testing.TB, blocks int64) Cache {
	return Cache{Folder: filepath.Join(t.TempDir(), "trefoil"), Limit: blocks * blockSize}
}

func (c Cache) path(key Key) string { return filepath.Join(c.Folder, hex.EncodeToString(key[:])) }

func (c Cache) has(key Key) bool {
	_, err := c.Get(key)
	return err == nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c Cache) expectWithinLimit(t *testing.T) {
	t.Helper()
	if usage, err := c.Usage(); err != nil || usage.Bytes > c.Limit || usage.Entries == 0 {
		t.Errorf("%+v, %v; the limit is %d", usage, err, c.Limit)
	}
}

func TestTheEntryUnusedForLongestGoesFirst(t *testing.T) {
	c := newCache(t, 8)
	for i := range byte(8) {
		must(t, c.Put(Key{i}, nil))
		must(t, os.Chtimes(c.path(Key{i}), time.Time{}, time.Unix(int64(i), 0)))
	}
	c.has(Key{0})
	must(t, c.Put(Key{8}, nil))
	if !c.has(Key{0}) || c.has(Key{1}) || !c.has(Key{7}) || !c.has(Key{8}) {
		t.Error("the wrong entries were evicted")
	}
}

func TestManyWritersKeepItBounded(t *testing.T) {
	c := newCache(t, 64)
	var writers sync.WaitGroup
	for writer := range byte(16) {
		writers.Go(func() {
			for i := range byte(20) {
				_ = c.Put(Key{writer, i}, make([]byte, 5000)) // The temporary file may be evicted.
			}
		})
	}
	writers.Wait()
	must(t, c.Put(Key{}, nil))
	c.expectWithinLimit(t)
}

func TestAnEntryIsCountedIfAnotherWriterTrimsJustBeforeItArrives(t *testing.T) {
	c := newCache(t, 8)
	must(t, c.Put(Key{}, nil))
	folder, err := c.open()
	must(t, err)
	defer folder.Close()
	must(t, c.account(folder, 3*blockSize, func() error {
		trim(folder, c.Limit)
		return folder.WriteFile("late", make([]byte, 3*blockSize), 0o600)
	}))
	if got := recorded(folder); got != 4*blockSize {
		t.Errorf("the ledger has %d bytes, want %d", got, 4*blockSize)
	}
}

func TestALostLedgerIsRebuiltAndTemporaryFilesAreEvicted(t *testing.T) {
	c := newCache(t, 8)
	must(t, c.Put(Key{}, nil))
	must(t, os.WriteFile(c.path(Key{})+".draft", make([]byte, c.Limit), 0o600))
	must(t, os.Remove(filepath.Join(c.Folder, ledgerName)))
	must(t, c.Put(Key{1}, nil))
	c.expectWithinLimit(t)
}

func TestAnEntryIsOfNoUseUnderAnotherName(t *testing.T) {
	c := newCache(t, 8)
	must(t, c.Put(Key{1}, []byte("one")))
	must(t, os.Rename(c.path(Key{1}), c.path(Key{2})))
	if c.has(Key{2}) {
		t.Error("it was served")
	}
}

func TestClearEmptiesIt(t *testing.T) {
	c := newCache(t, 8)
	must(t, c.Put(Key{}, nil))
	wasEmpty := c.Empty()
	must(t, c.Clear())
	if wasEmpty || !c.Empty() || c.has(Key{}) {
		t.Error("it was empty before, or is not now")
	}
}

// FuzzEntry reads each input as an entry's file, and as the reply in an entry whose checksum is right.
func FuzzEntry(f *testing.F) {
	c := newCache(f, 1024)
	reply := codec.Marshal(protocol.Reply{
		Log: "log", Files: []protocol.File{{Path: "a.h", State: protocol.FileRead, Digest: Key{1}}},
		Code:    &protocol.Code{Object: []byte("object"), PreferredSize: [3]uint32{64, 1, 1}},
		Program: &program.Binary{Kernels: []program.Kernel{{Name: "k", Args: []program.Arg{{Size: 8}}}}},
	})
	must(f, c.Put(Key{}, reply))
	f.Add(reply)
	f.Add(addChecksum(Key{}, reply))
	f.Fuzz(func(t *testing.T, data []byte) {
		must(t, os.WriteFile(c.path(Key{}), data, 0o600))
		if content, err := c.Get(Key{}); err == nil && !bytes.Equal(addChecksum(Key{}, content), data) {
			t.Fatal("a damaged entry was served")
		}
		var first, second protocol.Reply
		if codec.Unmarshal(data, &first) == nil {
			must(t, codec.Unmarshal(codec.Marshal(first), &second))
		}
	})
}
