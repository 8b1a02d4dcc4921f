package api

import (
	"errors"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// BuildParameters is what building, compiling and linking have in common.
type BuildParameters struct {
	Devices []core.Device
	Options string
	// Notify, if not nil, is called with the program when the work is done, before the call returns.
	Notify func(core.Counted)
}

// Header is an element of input_headers, with its include name.
type Header struct {
	Name    string
	Program *core.Program
}

// BuildProgram implements clBuildProgram.
func BuildProgram(p *core.Program, b BuildParameters) error {
	actions, err := b.actions("program", p.Devices, p.Request(protocol.OpBuild))
	if err != nil {
		return err
	}
	switch p.Origin {
	case core.FromLink:
		return cl.InvalidOperation.Because("the program comes from clLinkProgram, not from source or a binary")
	case core.FromBinary:
		for i, action := range actions {
			actions[i].Request.Inputs = []*program.Binary{p.Build(action.Device).Binary}
		}
	case core.FromSource, core.FromIL:
	}
	return p.Run(actions, b.Notify)
}

// CompileProgram implements clCompileProgram.
func CompileProgram(p *core.Program, b BuildParameters, headers []Header) error {
	embedded, err := embeddedHeaders(p.Context, headers)
	if err != nil {
		return err
	}
	request := p.Request(protocol.OpCompile)
	request.Headers = embedded
	actions, err := b.actions("program", p.Devices, request)
	if err != nil {
		return err
	}
	if p.Origin != core.FromSource && p.Origin != core.FromIL {
		return cl.InvalidOperation.Because("the program has neither source nor SPIR-V")
	}
	return p.Run(actions, b.Notify)
}

func embeddedHeaders(c *core.Context, headers []Header) (embedded []protocol.Header, err error) {
	for _, h := range headers {
		if h.Program.Context != c {
			return nil, cl.InvalidContext.Because("the header %q belongs to another context", h.Name)
		}
		if h.Program.Origin != core.FromSource {
			return nil, cl.InvalidOperation.Because("the header %q has no source", h.Name)
		}
		embedded = append(embedded, protocol.Header{Name: h.Name, Source: h.Program.Source})
	}
	return embedded, nil
}

// LinkProgram implements clLinkProgram. With CL_LINK_PROGRAM_FAILURE it returns the program too, for its log.
func LinkProgram(c *core.Context, b BuildParameters, inputs []*core.Program) (*core.Program, error) {
	devices, actions, err := linkActions(c, b, inputs)
	if err != nil {
		return nil, err
	}
	p, err := core.NewProgram(c, devices, core.FromLink, nil, nil)
	if err != nil {
		return nil, err
	}
	err = p.Run(actions, nil)
	if err != nil && !errors.Is(err, cl.LinkProgramFailure) {
		p.Release()
		return nil, err
	}
	return p, err
}

// linkActions returns the new program's devices, and an action for each one that the inputs have binaries for.
func linkActions(
	c *core.Context, b BuildParameters, inputs []*core.Program,
) (devices []core.Device, actions []core.BuildAction, err error) {
	if inputs == nil {
		return nil, nil, cl.InvalidValue.Because("there are no input programs")
	}
	all, err := b.actions("context", c.Devices, protocol.Request{Op: protocol.OpLink})
	if err != nil {
		return nil, nil, err
	}
	for _, action := range all {
		action.Request.Inputs, err = linkable(c, action.Device, inputs)
		if err != nil {
			return nil, nil, err
		}
		devices = append(devices, action.Device)
		if action.Request.Inputs != nil {
			actions = append(actions, action)
		}
	}
	if actions == nil {
		return nil, nil, cl.InvalidOperation.Because(
			"no input is a compiled object or a library for any of the devices")
	}
	return devices, actions, nil
}

// linkable returns the inputs' compiled objects and libraries for a device: one of each input, or none.
func linkable(c *core.Context, d core.Device, inputs []*core.Program) (binaries []*program.Binary, err error) {
	for i, input := range inputs {
		if input.Context != c {
			return nil, cl.InvalidContext.Because("input program %d belongs to another context", i)
		}
		if input.InProgress(d) {
			return nil, cl.InvalidOperation.Because("the compilation of input program %d has not completed", i)
		}
		if b := input.Inherited(d).Binary; b != nil && b.Kind != program.Executable {
			binaries = append(binaries, b)
		}
	}
	if binaries != nil && len(binaries) != len(inputs) {
		return nil, cl.InvalidOperation.Because(
			"only %d of the %d inputs are compiled objects or libraries for a device",
			len(binaries), len(inputs))
	}
	return binaries, nil
}

// actions returns an action for each device of the device_list, which must be among the owner's devices.
func (b BuildParameters) actions(
	owner string, all []core.Device, request protocol.Request,
) ([]core.BuildAction, error) {
	devices, err := chosenDevices(owner, all, b.Devices)
	request.Options = b.Options
	actions := make([]core.BuildAction, len(devices))
	for i, d := range devices {
		actions[i] = core.BuildAction{Device: d, Request: request}
	}
	return actions, err
}

// UnloadPlatformCompiler implements clUnloadPlatformCompiler.
func UnloadPlatformCompiler(p *core.Platform) {
	for _, d := range p.Devices {
		d.Compiler().Unload()
	}
}
