package compile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// privileges decide what a process can read and do. A compiler process has those of the thread that started it.
type privileges struct {
	ofProcess string // the users, the groups and the root folder, which all threads share
	ofThread  threadPrivileges
}

type threadPrivileges struct {
	capabilities        uint64
	noNewPrivs, seccomp int
}

// currentPrivileges returns those of the calling thread. What the system refuses to tell counts as zero.
func currentPrivileges() privileges {
	var users, groups [3]int
	users[0], users[1], users[2] = unix.Getresuid()
	groups[0], groups[1], groups[2] = unix.Getresgid()
	moreGroups, _ := unix.Getgroups()
	var root unix.Statx_t
	_ = unix.Statx(unix.AT_FDCWD, "/", 0, unix.STATX_INO|unix.STATX_MNT_ID, &root)
	noNewPrivs, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	seccomp, _ := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	return privileges{
		ofProcess: fmt.Sprint(users, groups, moreGroups, root.Dev_major, root.Dev_minor, root.Ino, root.Mnt_id),
		// A host that gives up capabilities does so on its own threads, and leaves those of Go as they were.
		ofThread: threadPrivileges{capabilitiesOf(0) & capabilitiesOf(os.Getpid()), noNewPrivs, seccomp},
	}
}

func capabilitiesOf(thread int) uint64 {
	var data [2]unix.CapUserData
	_ = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3, Pid: int32(thread)}, &data[0])
	return uint64(data[1].Effective)<<32 | uint64(data[0].Effective)
}

// canServe reports whether a compiler with these privileges may serve a thread. A request that reads files comes from
// the host's own thread, and needs exactly its privileges. Other requests come from any thread, and only need the
// compiler to have no more capabilities.
func (p privileges) canServe(thread privileges, readsFiles bool) bool {
	if readsFiles {
		return p == thread
	}
	return p.ofProcess == thread.ofProcess && p.ofThread.capabilities&^thread.ofThread.capabilities == 0
}
