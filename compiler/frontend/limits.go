package frontend

// The limits on a build, as docs/building-programs.md states them.
const (
	maxOptionBytes  = 1 << 20
	maxSourceBytes  = 64 << 20 // with every header
	maxTokens       = 16 << 20 // and macro expansions
	maxBracketDepth = 1024
	maxParserStack  = 16 << 20
	maxLogBytes     = 1 << 20
	maxErrors       = 20
)
