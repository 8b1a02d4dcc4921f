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
	// turn is shared by first attempts. A second attempt has the process to itself.
	turn sync.RWMutex

	mutex   sync.Mutex
	process *process
	users   int
	spent   *process // is to be stopped as soon as it has no users
	idle    *time.Timer
}

var server supervisor

// ask returns the compiler's reply. If the process dies, and this request may not be the reason, it is
// repeated alone. So a request that brings the compiler down fails, and no other does.
func (s *supervisor) ask(request protocol.Request) (*protocol.Reply, error) {
	reply, doubt, err := s.attempt(s.turn.RLocker(), request)
	if doubt {
		reply, _, err = s.attempt(&s.turn, request)
	}
	return reply, err
}

// attempt reports too whether the process died, perhaps through no fault of the request.
func (s *supervisor) attempt(turn sync.Locker, request protocol.Request) (*protocol.Reply, bool, error) {
	turn.Lock()
	defer turn.Unlock()
	_, readsFiles := buildSteps[request.Op]
	p, err := s.enter(readsFiles)
	defer s.leave()
	if err != nil {
		return nil, false, err
	}
	pending := p.send(request)
	if reply := await(p, pending); reply != nil {
		if reply.NeedsRestart {
			s.retire(p)
		}
		passOnWarning(reply)
		return reply, false, nil
	}
	failure := &protocol.Reply{Status: protocol.StatusFailed, Log: "error: the compiler stopped: " + p.cause + "\n"}
	return failure, pending == nil || p.cause == otherPrivileges || p.unread > 0 || len(p.pending) > 1, nil
}

// await holds the process to its limits until the reply comes. It returns nil if the process dies first.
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

// enter returns a process that is not stopped for idleness until leave, which must follow even an error.
func (s *supervisor) enter(readsFiles bool) (p *process, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.users++
	own := currentPrivileges()
	if s.process != nil && !s.process.privileges.suit(own, readsFiles) {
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

func (s *supervisor) leave() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users--; s.users == 0 && s.spent != nil {
		s.spent.kill("it was spent")
		s.spent = nil
	}
	if s.idle == nil {
		s.idle = time.AfterFunc(compilerLimits().idle, s.stopIfIdle)
	} else {
		s.idle.Reset(compilerLimits().idle)
	}
}

func (s *supervisor) retire(p *process) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.spent = p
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
	_, _ = s.enter(false) // The first request tries again, and reports the failure.
	s.leave()
}

func (s *supervisor) stopIfIdle() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users == 0 && s.process != nil {
		s.process.kill("it was idle")
	}
}
