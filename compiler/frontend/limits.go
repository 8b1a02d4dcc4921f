package frontend

import (
	"sync"
	"syscall"

	"trefoil/cl"
)

// The limits on a build, as docs/building-programs.md states them.
const (
	maxOptionBytes  = 1 << 20
	maxTokens       = 16 << 20 // and macro expansions
	maxSourceBytes  = cl.MaxSourceBytes
	maxBracketDepth = 1024
	maxParserStack  = 16 << 20
	maxLogBytes     = 1 << 20
	maxErrors       = 20
)

// parserStack is maxParserStack, or less in a process whose memory is limited: a build maps 16 times as much.
var parserStack = sync.OnceValue(func() int {
	size := uint64(maxParserStack)
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			size = min(size, limit.Cur/256&^0xffff)
		}
	}
	return int(size)
})
