package compile

import (
	"fmt"
	"sync"
	"time"

	"trefoil/internal/protocol"
	"trefoil/internal/settings"
)

const (
	memoryCheckInterval = 25 * time.Millisecond
	otherPrivileges     = "the application's privileges have changed"
)

type limits struct {
	time, idle time.Duration
	memory     int64
}

var compilerLimits = sync.OnceValue(func() limits {
	return limits{
		time:   time.Duration(settings.Number("TREFOIL_COMPILER_SECONDS", 0.001, 600) * float64(time.Second)),
		idle:   time.Duration(settings.Number("TREFOIL_IDLE_SECONDS", 0.001, 5) * float64(time.Second)),
		memory: int64(settings.Number("TREFOIL_COMPILER_MB", 1, 4096) * (1 << 20)),
	}
})

// supervisor keeps a compiler process for as long as there are requests.
type supervisor struct {
	// exclusive is read-locked by first attempts. A retry write-locks it, to have the process to itself.
	exclusive sync.RWMutex

	mutex        sync.Mutex
	process      *process
	users        int
	needsRestart *process // is to be stopped as soon as it has no users
	idle         *time.Timer
}

var server supervisor

// call returns the compiler's reply. If the process dies, and another request may be the cause, this one is repeated
// alone. So a request that crashes the compiler fails, and no other does.
func (s *supervisor) call(request protocol.Request) (*protocol.Reply, error) {
	reply, retry, err := s.attempt(s.exclusive.RLocker(), request)
	if retry {
		reply, _, err = s.attempt(&s.exclusive, request)
	}
	return reply, err
}

// attempt also reports whether to retry: the process died, perhaps through no fault of the request.
func (s *supervisor) attempt(lock sync.Locker, request protocol.Request) (*protocol.Reply, bool, error) {
	lock.Lock()
	defer lock.Unlock()
	_, readsFiles := buildOps[request.Op]
	p, err := s.acquire(readsFiles)
	defer s.release()
	if err != nil {
		return nil, false, err
	}
	pending := p.send(request)
	if reply := await(p, pending); reply != nil {
		if reply.NeedsRestart {
			s.restartWhenUnused(p)
		}
		passOnWarning(reply)
		return reply, false, nil
	}
	failure := &protocol.Reply{Status: protocol.StatusFailed, Log: "error: the compiler stopped: " + p.cause + "\n"}
	return failure, pending == nil || p.cause == otherPrivileges || p.unread > 0 || len(p.pending) > 1, nil
}

// await enforces the limits on the process until the reply comes. It returns nil if the process dies first.
func await(p *process, pending <-chan *protocol.Reply) *protocol.Reply {
	limits, start := compilerLimits(), time.Now()
	check := time.NewTicker(min(memoryCheckInterval, limits.time))
	defer check.Stop()
	for {
		select {
		case reply := <-pending:
			return reply
		case <-p.dead:
			if len(pending) == 0 {
				return nil
			}
		case <-check.C:
			limits.enforce(p, time.Since(start))
		}
	}
}

func (l limits) enforce(p *process, elapsed time.Duration) {
	if elapsed > l.time {
		p.kill(fmt.Sprintf("it passed its time limit of %v (TREFOIL_COMPILER_SECONDS)", l.time))
	} else if p.residentBytes() > l.memory {
		p.kill(fmt.Sprintf("it passed its memory limit of %d MB (TREFOIL_COMPILER_MB)", l.memory>>20))
	}
}

// acquire returns a process, which is not stopped as idle until release. That must be called even after an error.
func (s *supervisor) acquire(readsFiles bool) (p *process, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.users++
	own := currentPrivileges()
	if s.process != nil && !s.process.privileges.canServe(own, readsFiles) {
		s.process.kill(otherPrivileges)
	}
	if s.process != nil && !s.process.alive() {
		<-s.process.dead
		s.process = nil
	}
	if s.process == nil {
		s.process, err = startProcess(own)
	}
	return s.process, err
}

func (s *supervisor) release() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.users--
	if s.users == 0 && s.needsRestart != nil {
		s.needsRestart.kill("it asked to be restarted")
		s.needsRestart = nil
	}
	if s.idle == nil {
		s.idle = time.AfterFunc(compilerLimits().idle, s.stopIfIdle)
	} else {
		s.idle.Reset(compilerLimits().idle)
	}
}

func (s *supervisor) restartWhenUnused(p *process) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.needsRestart = p
}

// replace stops a process that has more privileges than the host.
func (s *supervisor) replace() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.process != nil {
		s.process.kill(otherPrivileges)
	}
}

func (s *supervisor) warmUp() {
	_, _ = s.acquire(false) // The first request tries again, and reports the failure.
	s.release()
}

func (s *supervisor) stopIfIdle() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users == 0 && s.process != nil {
		s.process.kill("it was idle")
	}
}
