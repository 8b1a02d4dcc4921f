package main

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"strings"

	"github.com/pkg/errors"

	"trefoil/compiler"
	"trefoil/device/cpu/loader"
	"trefoil/internal/compile"
	"trefoil/internal/compile/cache"
	"trefoil/internal/protocol"
)

const (
	stubLibrary = "lib/libtrefoil.so"
	icdLoader   = "libOpenCL.so.1"
)

// checks say what they found, or what is wrong. Programs still run if only one that is not vital fails.
var checks = []struct {
	name  string
	vital bool
	run   func() (string, error)
}{
	{"Libraries", true, checkLibraries},
	{"Compiler", true, checkCompiler},
	{"SLEEF", true, checkSLEEF},
	{"ICD loader", true, checkLoader},
	{"Registration", false, checkRegistration},
	{"Cache", false, checkCache},
}

// installed returns the path of a file of the installation that this program belongs to.
func installed(name string) string {
	prog, _ := compiler.Executable() // Without it, the checks show that the files are not found.
	return filepath.Join(filepath.Dir(prog), "..", name)
}

func checkLibraries() (string, error) {
	for _, name := range []string{stubLibrary, "lib/trefoil/libtrefoil-core.so"} {
		library, err := elf.Open(installed(name))
		if err != nil {
			return "", errors.Wrapf(err, "install Trefoil again, as %s is missing or damaged", name)
		}
		library.Close()
	}
	return installed(stubLibrary), nil
}

func checkCompiler() (string, error) {
	c, err := compiler.New()
	if err != nil {
		return "", err
	}
	source := "kernel void test(global float *a) { a[get_global_id(0)] = 1; }"
	reply := c.Answer(&protocol.Request{Op: protocol.OpBuild, Source: []byte(source)})
	if p := reply.Program; p != nil {
		target := protocol.Target{CPU: "generic", VectorBytes: 16}
		reply = c.Answer(&protocol.Request{
			Op: protocol.OpCode, Digest: p.Digest, Kernel: &p.Kernels[0], Target: target,
		})
	}
	if reply.Status != protocol.StatusOK {
		return "", errors.Errorf("a test kernel does not compile: %s", strings.TrimSpace(reply.Log))
	}
	return "a test kernel compiles", nil
}

func checkSLEEF() (string, error) {
	return checkLibrary(loader.Locate("libsleef.so.3"), "Sleef_sinf_u10", "libsleef3")
}

func checkLoader() (string, error) {
	if folder := spareLoaderFolder(); folder != "" {
		return "the system has none, so `trefoil run` uses that in " + folder, nil
	}
	return checkLibrary(icdLoader, "clFinish", "ocl-icd-libopencl1")
}

// spareLoaderFolder returns the folder of the installation's own ICD loader, if it has one and the system has none.
func spareLoaderFolder() string {
	const folder = "lib/trefoil/loader"
	if !isInstalled(folder) || loader.FindFunction(icdLoader, "clFinish") != 0 {
		return ""
	}
	return installed(folder)
}

func isInstalled(path string) bool {
	_, err := os.Stat(installed(path))
	return err == nil
}

func checkLibrary(library, function, debianPackage string) (string, error) {
	if loader.FindFunction(library, function) == 0 {
		return "", errors.Errorf("%s is missing; on Debian, install %s", library, debianPackage)
	}
	return library, nil
}

// checkRegistration looks where the ICD loader does.
func checkRegistration() (string, error) {
	standard := "/etc/OpenCL/vendors"
	if isInstalled("conda-meta") { // The loader of a conda environment looks in that.
		standard = installed("etc/OpenCL/vendors")
	}
	vendors := cmp.Or(os.Getenv("OCL_ICD_VENDORS"), os.Getenv("OPENCL_VENDOR_PATH"), standard)
	if isStub(vendors) {
		return "OCL_ICD_VENDORS names the library", nil
	}
	files := []string{vendors}
	entries, _ := os.ReadDir(vendors) // It may be one .icd file.
	for _, entry := range entries {
		files = append(files, filepath.Join(vendors, entry.Name()))
	}
	for _, file := range files {
		if filepath.Ext(file) == ".icd" && namesFront(file) {
			return file, nil
		}
	}
	if isInstalled("register.py") && os.Getenv("OCL_ICD_VENDORS") == "" {
		return "PyOpenCL finds it in this environment, and other programs through `trefoil run`", nil
	}
	return "", errors.Errorf("no .icd file in %s names %s, so programs find it only through `trefoil run`",
		vendors, installed(stubLibrary))
}

func namesFront(icdFile string) bool {
	content, err := os.ReadFile(icdFile)
	return err == nil && isStub(strings.TrimSpace(string(content)))
}

func isStub(path string) bool {
	front, frontErr := os.Stat(installed(stubLibrary))
	other, otherErr := os.Stat(path)
	return frontErr == nil && otherErr == nil && os.SameFile(front, other)
}

func checkCache() (string, error) {
	if compile.BuildID() == "" {
		return "", errors.Errorf("it is not used, as %s is missing", installed("lib/trefoil/build-id"))
	}
	c := cache.Default()
	usage, err := c.Usage()
	return describeCache(c, usage), errors.Wrap(err, "it is not used")
}
