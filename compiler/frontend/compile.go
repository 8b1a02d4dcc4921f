package frontend

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"trefoil/cl"
	"trefoil/compiler/analysis"
	"trefoil/compiler/archive"
	"trefoil/compiler/clang"
	"trefoil/compiler/llvm"
	"trefoil/compiler/spirv"
	"trefoil/internal/protocol"
)

var limitMessages = map[clang.Limit]string{
	clang.TokenLimit:   fmt.Sprintf("the source expands to more than the limit of %d tokens", maxTokens),
	clang.NestingLimit: "statements, expressions or macros are nested past the limit",
}

// compile turns the request's source into a module.
func (c *compilation) compile() (unit, error) {
	f := newFiles(c.Request, c.builtins)
	if err := f.checkSize(); err != nil {
		return unit{}, err
	}
	result, err := c.parse(f)
	c.reply.Files = f.seen
	// The cache could not tell when an unreadable file becomes readable, so such a reply is not cached.
	c.reply.Volatile = result.UsesClock || slices.ContainsFunc(f.seen, isUnread)
	if err = cmp.Or(f.checkSize(), err); err != nil {
		return unit{}, err
	}
	if result.Module == nil {
		return unit{}, errLogged
	}
	m := llvm.ModuleAt(result.Module)
	c.linkInlines(m, result.Inlines)
	c.normalize(m)
	if result.LowersAlignment {
		markFunctions(m, analysis.StatedAlignment)
	}
	return unit{m, c.options.language.version >= cl.V2_0 && !c.options.has(uniformGroups)}, nil
}

func isUnread(f protocol.File) bool { return f.State == protocol.FileUnread }

// parse first lets Clang declare built-ins on demand, which is thirty times as fast as reading the full header.
// A source that overloads a built-in would hide the other overloads, so it is parsed again with that header. One that
// calls a function of an extension that Clang does not know is parsed again with the declarations of those.
func (c *compilation) parse(f *files) (clang.Result, error) {
	args := slices.Concat(c.options.clangArgs(), f.args(c.options.includeDirs))
	onDemand, headers := slices.Concat(args, []string{"-fdeclare-opencl-builtins"}), []string{"opencl-c-base.h"}
	result, err := c.runClang(onDemand, f, headers)
	if err == nil && result.Module == nil && undeclaredExtension.MatchString(c.log.String()) {
		headers = append(headers, "trefoil-extensions.h")
		result, err = c.runClang(onDemand, f, headers)
	}
	if err != nil || !slices.ContainsFunc(result.Overloads, c.builtins.Overloads) {
		return result, err
	}
	return c.runClang(args, f, []string{"opencl-c.h", "trefoil-extensions.h"})
}

var undeclaredExtension = regexp.MustCompile(`error: .*'intel_sub_group_\w+'`)

// runClang waits for Clang to finish or to pass a limit. In that case its thread blocks forever, and its
// memory leaks until the process is replaced.
func (c *compilation) runClang(args []string, f *files, headers []string) (clang.Result, error) {
	c.log.Reset()
	f.prelude = c.options.prelude(headers)
	finished, stopped := make(chan clang.Result), make(chan diagnostic)
	run := clang.Job{
		Args: args, LookUp: f.lookUp, Log: cappedLog{&c.log}, MaxTokens: maxTokens, MaxParserStack: parserStack(),
		KeepInlines: c.isLinkedLater(),
		PassedLimit: func(limit clang.Limit, place string) {
			stopped <- diagnostic{place, limitMessages[limit]}
			select {}
		},
	}
	go func() { finished <- run.Run(c.context.Pointer()) }()
	select {
	case passed := <-stopped:
		c.reply.NeedsRestart = true
		return clang.Result{}, diagnostics{passed}
	case result := <-finished:
		return result, nil
	}
}

// translate turns the request's SPIR-V into a module.
func (c *compilation) translate() (unit, error) {
	if len(c.IL) > maxSourceBytes {
		return unit{}, errors.Errorf("the module is larger than the limit of %d MiB", maxSourceBytes>>20)
	}
	options := spirv.Options{Constants: map[uint32]uint64{}}
	for _, constant := range c.Constants {
		options.Constants[constant.ID] = constant.Bits
	}
	if c.options.has(unsafeMath) {
		options.FastMath = "reassoc nsz arcp contract afn"
	}
	translation, err := spirv.Translate(c.IL, options)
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
	markFunctions(m, analysis.StatedAlignment)
	if c.options.has(debugInfo) && m.HasDebugInfo() {
		markFunctions(m, analysis.Debug)
	}
	return unit{m, !c.options.has(uniformGroups)}, nil
}

// markFunctions gives an attribute to each function that a module defines.
func markFunctions(m llvm.Module, attribute string) {
	for _, f := range m.Functions() {
		if !f.IsDeclaration() {
			f.AddAttribute(llvm.OnFunction, m.Context().TextAttribute(attribute, ""))
		}
	}
}

const flushesDenormals = "trefoil-flushes-denormals"

// functionAttributes carries options through linking, with the functions that they were given for.
var functionAttributes = map[flags]string{relaxedMath: archive.RelaxedMath, flushDenormals: flushesDenormals}

// normalize gives a new module the types, linkages and attributes of a compiled object.
func (c *compilation) normalize(m llvm.Module) {
	m.LowerOpaqueTypes(globalSpace)
	for _, f := range m.Functions() {
		// Linking would drop a definition that is only for inlining, such as one of C++'s extern templates.
		// The kernels of blocks may have the same names in different sources.
		if f.IsInlineOnly() || isBlockKernel(f) {
			f.SetLinkage(llvm.Internal)
		}
	}
	for flags, attribute := range functionAttributes {
		if c.options.has(flags) {
			markFunctions(m, attribute)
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
