package frontend

import (
	"github.com/pkg/errors"

	"trefoil/compiler/spirv"
)

// translate turns the request's SPIR-V into a module.
func (j *job) translate() (unit, error) {
	if len(j.IL) > maxSourceBytes {
		return unit{}, errors.Errorf("the module is larger than the limit of %d MiB", maxSourceBytes>>20)
	}
	translation, err := spirv.Translate(j.IL, j.spirvOptions())
	if err != nil {
		return unit{}, err
	}
	m, err := j.context.Parse(translation.Text)
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		return unit{}, translation.Explain(err)
	}
	j.tidy(m)
	return unit{m, !j.options.has(uniformGroups)}, nil
}

func (j *job) spirvOptions() spirv.Options {
	options := spirv.Options{Constants: map[uint32]uint64{}}
	for _, c := range j.Constants {
		options.Constants[c.ID] = c.Bits
	}
	if j.options.has(unsafeMath) {
		options.FastMath = "reassoc nsz arcp contract afn"
	}
	return options
}
