package worker

import (
	"cmp"
	"errors"
	"fmt"
	"net/rpc"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// programName is the first word of a worker's command line, by which it knows what it is.
const programName = "opencl-worker"

// ErrHung is the error of a call that passed its time limit.
var ErrHung = errors.New("the worker did not answer in time")

// Process is a worker. After a call fails, the next starts a new process, which has no job.
type Process struct {
	Env         []string      // what is added to its environment
	Limit       time.Duration // for each call
	Output      *os.File      // gets what it prints; by default, standard error
	Description string        // of its device, once it has started

	command *exec.Cmd
	client  *rpc.Client
}

// Start starts the process, unless it is running.
func (p *Process) Start() error {
	if p.command != nil {
		return nil
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "worker"), os.NewFile(uintptr(ends[1]), "parent")
	output := cmp.Or(p.Output, os.Stderr)
	command := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{programName}, Env: append(os.Environ(), p.Env...),
		Stdout: output, Stderr: output, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}
	if err := errors.Join(command.Start(), theirs.Close()); err != nil {
		return errors.Join(err, ours.Close())
	}
	p.command, p.client = command, rpc.NewClient(ours)
	return p.call("Open", true, &p.Description)
}

// Stop ends the process.
func (p *Process) Stop() {
	if p.command == nil {
		return
	}
	// These fail only if the process has ended already, or because it was killed.
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
	_ = p.client.Close()
	p.command = nil
}

// Pid returns the id of the running process.
func (p *Process) Pid() int { return p.command.Process.Pid }

func (p *Process) call(method string, request, reply any) error {
	if err := p.Start(); err != nil {
		return err
	}
	process := p.command.Process
	watchdog := time.AfterFunc(p.Limit, func() { _ = process.Kill() })
	err := p.client.Call("Server."+method, request, reply)
	inTime := watchdog.Stop()
	if err == nil {
		return nil
	}
	p.Stop()
	if _, answered := errors.AsType[rpc.ServerError](err); answered {
		return err
	}
	if !inTime {
		return ErrHung
	}
	return fmt.Errorf("the worker crashed: %w", err)
}

// Load builds a job and runs it once, and returns the time that those took.
func (p *Process) Load(job Job) (elapsed time.Duration, err error) {
	err = p.call("Load", job, &elapsed)
	return elapsed, err
}

// Time repeats a step of the loaded job, and returns its time in each batch.
func (p *Process) Time(t Timing) (samples []time.Duration, err error) {
	err = p.call("Time", t, &samples)
	return samples, err
}

// Outputs returns the contents of the loaded job's outputs.
func (p *Process) Outputs() (outputs [][]byte, err error) {
	err = p.call("Outputs", true, &outputs)
	return outputs, err
}
