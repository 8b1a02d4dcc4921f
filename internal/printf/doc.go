// Package printf turns the calls of printf that a launch recorded into text. A kernel only copies
// formats and arguments into a Buffer (see compiler/builtins/common/printf.cl); the host sorts and formats
// them when the launch ends. It may import abi.
package printf
