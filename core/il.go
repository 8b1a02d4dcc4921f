package core

import (
	"maps"
	"slices"
	"sync"

	"trefoil/internal/protocol"
)

// IL is a module of SPIR-V, with the values that the application has given its specialization constants.
type IL struct {
	Module        []byte
	ConstantSizes map[uint32]int

	mu        sync.Mutex
	constants map[uint32]uint64
}

// Specialize sets a constant for later builds.
func (m *IL) Specialize(id uint32, bits uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.constants == nil {
		m.constants = map[uint32]uint64{}
	}
	m.constants[id] = bits
}

// specializations are in order, because a request is also a key of the cache.
func (m *IL) specializations() (all []protocol.SpecConstant) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(m.constants)) {
		all = append(all, protocol.SpecConstant{ID: id, Bits: m.constants[id]})
	}
	return all
}

// Request returns a request to compile or build the program's source or module.
func (p *Program) Request(op protocol.Op) protocol.Request {
	if p.IL == nil {
		return protocol.Request{Op: op, Source: p.Source}
	}
	return protocol.Request{Op: op, IL: p.IL.Module, Constants: p.IL.specializations()}
}
