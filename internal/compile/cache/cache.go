// Package cache keeps checksummed entries in a folder that many processes may share. It takes no lock,
// and treats whatever goes wrong as a miss.
//
// It may import settings and nothing else of Trefoil's.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/pkg/errors"

	"trefoil/internal/settings"
)

const (
	defaultMegabytes = 512
	// touchInterval is how stale an entry's time of last use may get. Most hits then write nothing.
	touchInterval = time.Hour
)

// Key is the digest of all that an entry's content depends on.
type Key = [sha256.Size]byte

// Cache is a folder of entries. Each is a file named for its key, with a checksum and then the content.
type Cache struct {
	Folder string // empty if there is no cache
	Limit  int64  // in bytes
}

// Default returns the cache that the environment asks for.
func Default() Cache {
	c := Cache{Limit: int64(settings.Number("TREFOIL_CACHE_MB", 0, defaultMegabytes) * (1 << 20))}
	if base := settings.Getenv("XDG_CACHE_HOME"); filepath.IsAbs(base) {
		c.Folder = filepath.Join(base, "trefoil")
	} else if home := settings.Getenv("HOME"); filepath.IsAbs(home) {
		c.Folder = filepath.Join(home, ".cache", "trefoil")
	}
	return c
}

// Get returns an entry's content.
func (c Cache) Get(key Key) ([]byte, error) {
	folder, err := c.open()
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	name := hex.EncodeToString(key[:])
	entry, err := c.read(folder, name)
	if err == nil {
		entry, err = verifyChecksum(key, entry)
	}
	if errors.Is(err, errInvalid) {
		_ = folder.RemoveAll(name) // If it stays, it is a miss again.
	}
	return entry, err
}

// Put stores an entry, in one step as other processes see it.
func (c Cache) Put(key Key, content []byte) error {
	if err := c.checkSize(int64(sha256.Size + len(content))); err != nil {
		return err
	}
	folder, err := c.create()
	if err != nil {
		return err
	}
	defer folder.Close()
	name, entry := hex.EncodeToString(key[:]), addChecksum(key, content)
	temporary := fmt.Sprintf("%s.%x", name, rand.Uint64())
	// There is no fsync, which takes as long as a small build: the checksum exposes a torn entry.
	err = c.account(folder, int64(len(entry)), func() error {
		if err := folder.WriteFile(temporary, entry, 0o600); err != nil {
			return err
		}
		return folder.Rename(temporary, name)
	})
	if err != nil {
		_ = folder.Remove(temporary) // If it stays, it is evicted like an entry.
	}
	return err
}

// checkSize refuses an entry that would evict most others, or whose writing would raise SIGXFSZ in the host.
func (c Cache) checkSize(size int64) error {
	var fileSize syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &fileSize); err != nil {
		return err
	}
	if size > c.Limit/2 || uint64(max(size, 2*c.Limit/blockSize)) > fileSize.Cur {
		return errors.Errorf("an entry of %d bytes is too large", size)
	}
	return nil
}

func (c Cache) create() (*os.Root, error) {
	folder, err := c.open()
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(c.Folder, 0o700); err != nil {
			return nil, err
		}
		return c.open()
	}
	return folder, err
}

// open returns the folder, once it is known that no other user can have put code into it.
func (c Cache) open() (*os.Root, error) {
	if c.Folder == "" || c.Limit == 0 {
		return nil, errors.New("the cache is off, or neither XDG_CACHE_HOME nor HOME is set")
	}
	folder, err := os.OpenRoot(c.Folder + "/.") // The dot fails at once if the name is that of a pipe.
	if err != nil {
		return nil, err
	}
	if info, err := folder.Stat("."); err != nil || !private(info) {
		folder.Close()
		return nil, errors.Errorf("%s belongs to another user, or others can write to it", c.Folder)
	}
	return folder, nil
}

func private(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && info.Mode()&0o022 == 0
}

var errInvalid = errors.New("the entry is damaged, or is not private")

func (c Cache) read(folder *os.Root, name string) ([]byte, error) {
	info, err := folder.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || !private(info) || info.Size() > c.Limit {
		return nil, errInvalid
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if now := time.Now(); now.Sub(info.ModTime()) > touchInterval {
		_ = folder.Chtimes(name, now, now) // A read-only cache is of use too.
	}
	entry := make([]byte, info.Size())
	_, err = io.ReadFull(file, entry)
	return entry, err
}

func addChecksum(key Key, content []byte) []byte {
	sum := checksum(key, content)
	return append(sum[:], content...)
}

func verifyChecksum(key Key, entry []byte) ([]byte, error) {
	if len(entry) < sha256.Size || Key(entry) != checksum(key, entry[sha256.Size:]) {
		return nil, errInvalid
	}
	return entry[sha256.Size:], nil
}

// checksum covers the key, so that an entry is of no use under another name.
func checksum(key Key, content []byte) Key {
	hash := sha256.New()
	hash.Write(key[:])
	hash.Write(content)
	return Key(hash.Sum(nil))
}
