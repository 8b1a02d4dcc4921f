package frontend

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"trefoil/cl"
	"trefoil/compiler/analysis"
)

// A language is a value of -cl-std.
type language struct {
	name    string
	version cl.Version // of OpenCL C, or of the OpenCL C that C++ for OpenCL builds on
	clang   string     // arguments for Clang
}

const cxx = "-x clcpp -fno-threadsafe-statics -fno-rtti -fc++-static-destructors=none"

var defaultLanguage = language{"CL1.2", cl.V1_2, "-x cl -cl-std=CL1.2"}

var languages = []language{
	{"CL1.0", cl.V1_0, "-x cl -cl-std=CL1.0"},
	{"CL1.1", cl.V1_1, "-x cl -cl-std=CL1.1"},
	defaultLanguage,
	{"CL2.0", cl.V2_0, "-x cl -cl-std=CL2.0"},
	{"CL3.0", cl.V3_0, "-x cl -cl-std=CL3.0"},
	// Clang does not know 3.1, which changes only the built-in functions.
	{"CL3.1", cl.V3_0, "-x cl -cl-std=CL3.0 -U__OPENCL_C_VERSION__ -D__OPENCL_C_VERSION__=310"},
	{"CLC++", cl.V2_0, cxx + " -cl-std=CLC++1.0"},
	{"CLC++1.0", cl.V2_0, cxx + " -cl-std=CLC++1.0"},
	{"CLC++2021", cl.V3_0, cxx + " -cl-std=CLC++2021"},
}

func (o *options) setLanguage(name string) error {
	var names []string
	for _, l := range languages {
		if strings.EqualFold(l.name, name) {
			o.language = l
			return o.checkLanguage()
		}
		names = append(names, l.name)
	}
	return errors.Errorf("-cl-std is %.80q, but must be one of %s", name, strings.Join(names, ", "))
}

// checkLanguage accepts OpenCL C 2.0 also where a part of it is missing, as GPUs do. Only a use of that part fails.
func (o *options) checkLanguage() error {
	switch l, api := o.language, o.features.API(); {
	case l.version > api, l.name == "CL3.1" && api < cl.V3_1:
		return errors.Errorf("-cl-std is %s, but the device has OpenCL %v", l.name, api)
	case strings.HasPrefix(l.clang, cxx) && !o.features.Has(cl.CXXForOpenCL):
		return errors.Errorf("-cl-std is %s, but the device does not have %s", l.name, cl.CXXForOpenCL)
	}
	return nil
}

// macros lists the extensions and features that the language has. Clang declares the built-ins of 2.0
// by the feature macros of 3.0.
func (l language) macros(features cl.FeatureSet) []string {
	if l.version == cl.V2_0 {
		return features.Macros(cl.V3_0)
	}
	return features.Macros(l.version)
}

func (l language) args(features cl.FeatureSet) []string {
	macros, api := l.macros(features), features.API()
	args := append(strings.Fields(l.clang), strings.Join(append([]string{"-cl-ext=-all"}, macros...), ",+"),
		fmt.Sprintf("-D__OPENCL_VERSION__=%d%d0", api.Major(), api.Minor()), "-DCL_VERSION_3_1=310")
	if args = append(args, "-U__IMAGE_SUPPORT__"); features.Has(cl.Images) {
		args = append(args, "-D__IMAGE_SUPPORT__=1")
	}
	if l.version < cl.V1_2 {
		args = append(args, "-cl-ext=+cl_clang_storage_class_specifiers,+__cl_clang_variadic_functions")
	}
	if l.version >= cl.V2_0 {
		args = append(args, fmt.Sprint("-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=", cl.MaxGlobalVariableSize))
	}
	// Clang defines only the macros that it knows.
	for _, macro := range macros {
		args = append(args, "-D"+macro+"=1")
	}
	return args
}

// prelude returns the text that is read before the source, with some headers. It hides the macros of -D
// meanwhile, since the headers have parameters and fields with names that applications define.
func (o *options) prelude(headers []string) []byte {
	hide, restore := []byte("#pragma clang system_header\n"), []byte(nil)
	for _, name := range o.defined {
		if !selectsBuiltins.MatchString(name) {
			hide = fmt.Appendf(hide, "#pragma push_macro(\"%s\")\n#undef %[1]s\n", name)
			restore = fmt.Appendf(restore, "#pragma pop_macro(\"%s\")\n", name)
		}
	}
	return slices.Concat(hide, o.language.declarations(headers, o.features), restore)
}

// selectsBuiltins matches the macros of versions, extensions and features, which the headers must see.
var selectsBuiltins = regexp.MustCompile(`^(CL_VERSION_|__OPENCL_|__opencl_|cl_[a-z]+_)`)

func (l language) declarations(headers []string, features cl.FeatureSet) (text []byte) {
	for _, header := range slices.Concat(headers, []string{"trefoil-builtins.h"}) {
		text = fmt.Appendf(text, "#include %q\n", header)
	}
	// This makes Clang accept the pragma of an extension that it does not know. The built-ins of
	// cl_khr_subgroups exist, although the device cannot list it.
	for _, macro := range append(l.macros(features), "cl_khr_subgroups") {
		if strings.HasPrefix(macro, "cl_") {
			text = fmt.Appendf(text, "#pragma OPENCL EXTENSION %s : begin\n", macro)
		}
	}
	if features.Has(cl.FP16) { // As on other runtimes, half needs no pragma.
		text = append(text, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"...)
	}
	if l.version < cl.V1_2 {
		text = append(text, borrowedFrom1_2...)
	}
	return text
}

// Programs for 1.0 and 1.1 use static, extern and printf, because the runtimes of the time had them.
const borrowedFrom1_2 = `#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char *, ...);
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
`

// A SPIR target would be taken to have every extension.
// Optimization is left to the backend, but only with -O2 does Clang emit inline functions and loop
// hints. An uninitialized argument, an infinite loop or an out-of-range cast must not be undefined behavior, or LLVM
// would delete the code around it.
// A long double need only be as precise as a double, and no CPU has vectors of anything longer.
var commonArgs = strings.Fields(fmt.Sprint(`-triple spir64-unknown-unknown -U__SPIR__
	-nostdsysteminc -nobuiltininc -cl-kernel-arg-info -mlong-double-64
	-O2 -disable-llvm-passes -disable-llvm-verifier -disable-lifetime-markers
	-no-enable-noundef-analysis -fno-finite-loops -fno-strict-float-cast-overflow
	-Wno-null-character -Wno-invalid-source-encoding -Wno-error=unknown-warning-option
	-fdebug-compilation-dir=. -fbracket-depth `, maxBracketDepth, " -ferror-limit ", maxErrors))

// Clang has made errors of these, while other runtimes accept them.
var sloppyC = strings.Fields(`-Wno-error=incompatible-pointer-types -Wno-error=int-conversion
	-Wno-error=implicit-int -Wno-error=return-mismatch`)

// clangArgs returns the arguments that follow from the options.
func (o *options) clangArgs() []string {
	args := slices.Concat(commonArgs, o.language.args(o.features))
	if !o.has(warningsAreErrors) {
		args = append(args, sloppyC...)
	}
	args = append(args, o.clang...)
	if !o.has(strictAliasing) {
		args = append(args, "-relaxed-aliasing")
	}
	if o.has(debugInfo) {
		return append(args, "-debug-info-kind=standalone", "-default-function-attr", analysis.Debug)
	}
	return append(args, "-debug-info-kind=line-tables-only")
}
