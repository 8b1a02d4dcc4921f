// Package host describes the machine: its processor, the topology of its cores and caches, and the limits of the
// process's control groups. What depends on the architecture is in processor_GOARCH.go.
//
// It may import cl and the packages in internal.
package host
