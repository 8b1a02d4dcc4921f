package frontend

import (
	"github.com/pkg/errors"

	"trefoil/compiler/spirv"
)

// translate turns the request's SPIR-V into a module.
func (c *compilation) translate() (unit, error) {
	if len(c.IL) > maxSourceBytes {
		return unit{}, errors.Errorf("the module is larger than the limit of %d MiB", maxSourceBytes>>20)
	}
	translation, err := spirv.Translate(c.IL, c.spirvOptions())
	if err != nil {
		return unit{}, err
	}
	m, err := c.context.Parse(translation.Text)
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		return unit{}, translation.Explain(err)
	}
	c.normalize(m)
	return unit{m, !c.options.has(uniformGroups)}, nil
}

func (c *compilation) spirvOptions() spirv.Options {
	options := spirv.Options{Constants: map[uint32]uint64{}}
	for _, constant := range c.Constants {
		options.Constants[constant.ID] = constant.Bits
	}
	if c.options.has(unsafeMath) {
		options.FastMath = "reassoc nsz arcp contract afn"
	}
	return options
}
