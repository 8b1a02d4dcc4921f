package frontend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trefoil/cl"
	"trefoil/compiler/archive"
	"trefoil/compiler/clang"
	"trefoil/compiler/llvm"
	"trefoil/internal/protocol"
)

var limitMessages = map[clang.Limit]string{
	clang.TokenLimit:   fmt.Sprintf("the source expands to more than the limit of %d tokens", maxTokens),
	clang.NestingLimit: "statements, expressions or macros are nested past the limit",
}

// compile turns the request's source into a module.
func (j *job) compile() (unit, error) {
	f := newFiles(j.Request, j.builtins)
	if err := f.checkSize(); err != nil {
		return unit{}, err
	}
	result, err := j.parse(f)
	j.reply.Files = f.seen
	// Nothing tells when a file that could not be read becomes readable.
	j.reply.Volatile = result.UsesClock || slices.ContainsFunc(f.seen, isUnread)
	if err = cmp.Or(f.checkSize(), err); err != nil {
		return unit{}, err
	}
	if result.Module == nil {
		return unit{}, errLogged
	}
	m := llvm.ModuleAt(result.Module)
	j.linkInlines(m, result.Inlines)
	j.tidy(m)
	return unit{m, j.options.language.version >= cl.V2_0 && !j.options.has(uniformGroups)}, nil
}

func isUnread(f protocol.File) bool { return f.State == protocol.FileUnread }

// parse first lets Clang declare each built-in when it meets the name, which is thirty times as fast
// as reading the header with all of them. But then the source's own overloads hide those of a built-in.
func (j *job) parse(f *files) (clang.Result, error) {
	args := slices.Concat(j.options.clangArgs(), f.args(j.options.includeDirs))
	f.prelude = j.options.prelude("opencl-c-base.h")
	result, err := j.runClang(slices.Concat(args, []string{"-fdeclare-opencl-builtins"}), f)
	if err != nil || !slices.ContainsFunc(result.Overloads, j.builtins.Overloads) {
		return result, err
	}
	j.log.Reset()
	f.prelude = j.options.prelude("opencl-c.h")
	return j.runClang(args, f)
}

// runClang waits for Clang to finish or to pass a limit. Then its thread is parked for good, and its
// memory is lost until the process is replaced.
func (j *job) runClang(args []string, f *files) (clang.Result, error) {
	finished, stopped := make(chan clang.Result), make(chan fault)
	run := clang.Job{
		Args: args, LookUp: f.lookUp, Log: cappedLog{&j.log}, MaxTokens: maxTokens, MaxParserStack: parserStack(),
		KeepInlines: j.isLinkedLater(),
		PassedLimit: func(limit clang.Limit, place string) {
			stopped <- fault{place, limitMessages[limit]}
			select {}
		},
	}
	go func() { finished <- run.Run(j.context.Pointer()) }()
	select {
	case passed := <-stopped:
		j.reply.NeedsRestart = true
		return clang.Result{}, faults{passed}
	case result := <-finished:
		return result, nil
	}
}

const flushesDenormals = "trefoil-flushes-denormals"

// functionAttributes carries options through linking, with the functions that they were given for.
var functionAttributes = map[flags]string{relaxedMath: archive.RelaxedMath, flushDenormals: flushesDenormals}

// tidy turns Clang's module into a compiled object.
func (j *job) tidy(m llvm.Module) {
	m.LowerOpaqueTypes(globalSpace)
	for _, f := range m.Functions() {
		// Linking would drop a definition that is only for inlining, such as one of C++'s extern templates.
		// The kernels of blocks may have the same names in different sources.
		if f.IsInlineOnly() || isBlockKernel(f) {
			f.SetLinkage(llvm.Internal)
		}
		for flags, attribute := range functionAttributes {
			if j.options.has(flags) && !f.IsDeclaration() {
				f.AddAttribute(llvm.OnFunction, j.context.TextAttribute(attribute, ""))
			}
		}
	}
}

// cappedLog keeps the start of Clang's diagnostics.
type cappedLog struct{ *strings.Builder }

func (l cappedLog) Write(text []byte) (int, error) {
	if room := maxLogBytes - l.Len(); room > len(text) {
		l.Builder.Write(text)
	} else if room > 0 {
		fmt.Fprintf(l.Builder, "%s\nnote: the rest of the diagnostics is left out\n", text[:room])
	}
	return len(text), nil
}
