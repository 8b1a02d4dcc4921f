package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// statusBytes returns a size from a process's status file.
func statusBytes(pid int, field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes float64
	_, err = fmt.Sscan(rest, &kilobytes)
	return 1024 * kilobytes, err
}

// peakBytes returns the sum of the most memory that a process and each of its children have held.
func peakBytes(pid int) (float64, error) {
	total, err := statusBytes(pid, "VmHWM")
	for _, file := range matches(fmt.Sprintf("/proc/%d/task/*/children", pid)) {
		// A thread or a child that has ended meanwhile adds nothing.
		children, _ := os.ReadFile(file)
		for word := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(word)
			size, _ := statusBytes(child, "VmHWM")
			total += size
		}
	}
	return total, err
}

// processorTime returns the time for which a process's threads have run.
func processorTime(pid int) (time.Duration, error) {
	const schedulerClock = 2 // as clock_getcpuclockid makes the id of a process's clock
	var t unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &t)
	return time.Duration(t.Nano()), err
}
