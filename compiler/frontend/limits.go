package frontend

import "trefoil/cl"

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
