// Package kernels holds the benchmark's kernels, written as people write them for GPUs. It imports nothing.
package kernels

import "embed"

// Files holds NAME.cl for each kernel NAME.
//
//go:embed *.cl
var Files embed.FS
