package program

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"trefoil/cl"
	"trefoil/internal/codec"
)

// FormatVersion is the version of the program binaries that Encode writes. Decode must go on reading
// every earlier one. A new field needs no new version if an older release may ignore it.
const FormatVersion = 1

// LLVMVersion is the major version of the compiler's LLVM, which reads no bitcode of a later one.
const LLVMVersion = 22

// A program binary is the magic, the version, the checksum and the payload: see docs/binaries.md.
const (
	magic      = "TREFOIL\x00"
	versionEnd = len(magic) + 4
	headerSize = versionEnd + sha256.Size
)

// maxArgsSize bounds what a kernel's description can make the library allocate.
const maxArgsSize = 1 << 26

// Encode returns the program binary that applications get.
func (p *Binary) Encode() []byte { return frame(codec.Marshal(p)) }

func frame(payload []byte) []byte {
	checksum := sha256.Sum256(payload)
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte(magic), FormatVersion), checksum[:], payload)
}

// Decode reads a program binary. The result shares no memory with data.
func Decode(data []byte) (*Binary, error) {
	payload, err := payloadOf(data)
	if err != nil {
		return nil, err
	}
	p := new(Binary)
	if err = codec.Unmarshal(bytes.Clone(payload), p); err == nil {
		err = p.validate()
	}
	if err != nil {
		return nil, cl.InvalidBinary.Because("the binary is malformed: %v", err)
	}
	if p.LLVMVersion > LLVMVersion {
		return nil, cl.InvalidBinary.Because("the binary was made with LLVM %d, and this build has LLVM %d",
			p.LLVMVersion, LLVMVersion)
	}
	return p, nil
}

func payloadOf(data []byte) ([]byte, error) {
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, cl.InvalidBinary.Because("these %d bytes are not a program binary of Trefoil's", len(data))
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version == 0 || version > FormatVersion {
		return nil, cl.InvalidBinary.Because("the binary has format %d; this release reads 1 to %d",
			version, FormatVersion)
	}
	if Digest(data[versionEnd:]) != sha256.Sum256(data[headerSize:]) {
		return nil, cl.InvalidBinary.Because("the binary has been cut or altered: its checksum is wrong")
	}
	return data[headerSize:], nil
}

func (p *Binary) validate() error {
	if p.Kind != CompiledObject && p.Kind != Library && p.Kind != Executable {
		return fmt.Errorf("%d is not a kind of program", p.Kind)
	}
	if p.Digest != sha256.Sum256(p.Bitcode) {
		return fmt.Errorf("the digest is not that of the %d bytes of bitcode", len(p.Bitcode))
	}
	for _, kernel := range slices.Concat(p.Kernels, p.Blocks) {
		if err := kernel.validate(); err != nil {
			return err
		}
	}
	if p.Initializer != nil {
		return p.Initializer.validate()
	}
	return nil
}

func (k *Kernel) validate() error {
	if k.ArgsSize > maxArgsSize {
		return fmt.Errorf("the arguments of kernel %q take %d bytes", k.Name, k.ArgsSize)
	}
	if k.RequiredSize != [3]uint32{} && slices.Contains(k.RequiredSize[:], 0) {
		return fmt.Errorf("kernel %q requires the empty local size %v", k.Name, k.RequiredSize)
	}
	for i, arg := range k.Args {
		if uint64(arg.Offset)+uint64(arg.Size) > uint64(k.ArgsSize) || arg.Kind != ArgValue && arg.Size != 8 {
			return fmt.Errorf("argument %d of kernel %q has no proper slot", i, k.Name)
		}
	}
	return nil
}
