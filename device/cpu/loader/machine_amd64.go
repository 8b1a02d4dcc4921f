package loader

import "debug/elf"

const machine = elf.EM_X86_64

type relocationType = elf.R_X86_64

var rules = map[relocationType]rule{
	elf.R_X86_64_64:            {8, false, direct},
	elf.R_X86_64_PC64:          {8, true, direct},
	elf.R_X86_64_PC32:          {4, true, direct},
	elf.R_X86_64_PLT32:         {4, true, throughStub},
	elf.R_X86_64_GOTPCREL:      {4, true, throughSlot},
	elf.R_X86_64_GOTPCRELX:     {4, true, throughSlot},
	elf.R_X86_64_REX_GOTPCRELX: {4, true, throughSlot},
}

// A stub is stubCode, then the slot that holds a symbol's address.
const (
	slotOffset = 8
	stubSize   = slotOffset + 8
)

// stubCode is `jmp *2(%rip); ud2`, which leaves every register as it was.
var stubCode = [slotOffset]byte{0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b}
