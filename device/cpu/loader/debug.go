package loader

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"unsafe"
)

// describe returns a copy of an object that has debug information, with each section's address filled in.
// It returns nil for any other.
func (l *linker) describe(object []byte) []byte {
	if l.file.Section(".debug_info") == nil {
		return nil
	}
	var header elf.Header64
	_, _ = binary.Decode(object, binary.LittleEndian, &header) // It has been parsed once already.
	described := bytes.Clone(object)
	for i, offset := range l.offsets {
		section := described[header.Shoff+uint64(i)*uint64(header.Shentsize):]
		binary.LittleEndian.PutUint64(section[unsafe.Offsetof(elf.Section64{}.Addr):], l.address(offset))
	}
	return described
}
