package frontend

import (
	"regexp"

	"github.com/pkg/errors"

	"trefoil/compiler/archive"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

// link joins the request's compiled objects and libraries.
func (c *compilation) link() (unit, error) {
	modules := make([]llvm.Module, len(c.Inputs))
	nonUniform := true
	for i, input := range c.Inputs {
		var err error
		if modules[i], err = c.read(input); err != nil {
			return unit{}, errors.Wrapf(err, "input %d", i)
		}
		nonUniform = nonUniform && input.NonUniform
	}
	m, err := join(modules)
	return unit{m, nonUniform}, err
}

func (c *compilation) read(input *program.Binary) (llvm.Module, error) {
	if input.Kind == program.Executable {
		return llvm.Module{}, errors.New("an executable cannot be linked again")
	}
	if input.LLVMVersion > llvm.Version {
		return llvm.Module{}, errors.Errorf("it was made with LLVM %d, and this Trefoil has LLVM %d",
			input.LLVMVersion, llvm.Version)
	}
	return c.context.Parse(input.Bitcode)
}

var multiplyDefined = regexp.MustCompile(`'(.*)': symbol multiply defined`)

// join links modules pairwise, as a balanced tree, because each link takes time in proportion to its result.
func join(modules []llvm.Module) (llvm.Module, error) {
	for step := 1; step < len(modules); step *= 2 {
		for i := 0; i+step < len(modules); i += 2 * step {
			if err := modules[i].Link(modules[i+step]); err != nil {
				if match := multiplyDefined.FindStringSubmatch(err.Error()); match != nil {
					err = errors.Errorf("'%s' is defined more than once", sourceName(match[1]))
				}
				return llvm.Module{}, err
			}
		}
	}
	return modules[0], nil
}

// finish makes an executable of a module, and describes it in prog.
func finish(m llvm.Module, prog *program.Binary, builtins *archive.Archive) error {
	if err := resolveAliases(m); err != nil {
		return err
	}
	initializer, blocks := addInitializer(m), numberBlocks(m)
	graph, err := checkCalls(m, builtins)
	if err != nil {
		return err
	}
	describeKernels(m, prog, graph, initializer, blocks)
	prog.VariableSize = variableSize(m)
	prog.HasData = hideAllButEntryPoints(m)
	return llvm.Machine{}.Run(m, "globaldce")
}
