package opencl

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
)

// viaSPIRV names a setting, such as VIA_SPIRV=-O2, that has programs compiled to SPIR-V at that level.
const viaSPIRV = "VIA_SPIRV"

// translate compiles source to SPIR-V with Clang 15 and the Khronos translator.
func translate(source, options string) ([]byte, error) {
	bitcode, err := filter([]byte(source), "clang-15 -target spir64 -x cl -w -emit-llvm -c - -o - "+options)
	if err != nil {
		return nil, err
	}
	return filter(bitcode, "llvm-spirv-15 - -o -")
}

func filter(input []byte, command string) ([]byte, error) {
	var complaints strings.Builder
	words := strings.Fields(command)
	tool := exec.Command(words[0], words[1:]...)
	tool.Stdin, tool.Stderr = bytes.NewReader(input), &complaints
	output, err := tool.Output()
	if err != nil {
		first, _, _ := strings.Cut(complaints.String(), "\n")
		return nil, fmt.Errorf("%s: %w: %s", words[0], err, first)
	}
	return output, nil
}
