package core

import "trefoil/cl"

// Sampler is a sampler object.
type Sampler struct {
	Object
	Sampling

	Context    *Context
	Properties []uint64 // as given, for CL_SAMPLER_PROPERTIES
}

// Sampling says how coordinates become a color.
type Sampling struct {
	Normalized bool
	Addressing uint32 // a CL_ADDRESS_* value
	Filter     uint32 // a CL_FILTER_* value
}

// NewSampler returns a sampler.
func NewSampler(c *Context, sampling Sampling, properties []uint64) (*Sampler, error) {
	if err := c.refForObject(); err != nil {
		return nil, err
	}
	s := &Sampler{Sampling: sampling, Context: c, Properties: properties}
	s.Init(s)
	return s, nil
}

// Destroy implements Destroyer.
func (s *Sampler) Destroy() { s.Context.Unref() }

// Bits returns the CLK_* bits that stand for the sampling in a kernel. They follow the order of the
// host's constants.
func (s Sampling) Bits() uint64 {
	const normalizedTrue, addressingStep, filterNearest = 1, 2, 0x10
	bits := (s.Addressing-cl.AddressNone)*addressingStep | filterNearest<<(s.Filter-cl.FilterNearest)
	if s.Normalized {
		bits |= normalizedTrue
	}
	return uint64(bits)
}
