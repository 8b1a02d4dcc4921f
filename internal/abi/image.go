package abi

import "unsafe"

// Image is the descriptor whose address is the value of an image argument. Compiled code knows its
// layout. The layers of an array lie along the axis after its last dimension.
type Image struct {
	Format               uint64 // see PixelFormat.Word
	Pixels               uint64 // the address of the first
	RowPitch, SlicePitch uint64
	Size                 [3]uint32
	ChannelOrder         uint32
	ChannelType          uint32
}

// ImageSize is the size of an Image in bytes.
const ImageSize = uint64(unsafe.Sizeof(Image{}))

// Encoding says what the bits of a component mean.
type Encoding uint8

// The encodings. SRGB is Unorm with a curve for red, green and blue.
const (
	UnsignedInt Encoding = iota
	SignedInt
	Unorm
	Snorm
	HalfFloat
	SingleFloat
	SRGB
)

// Component is the place of red, green, blue or alpha in a pixel, which is read as one little-endian
// number. A component that is absent has no bits.
type Component struct{ Offset, Bits uint8 }

// PixelFormat says how to take a pixel apart.
type PixelFormat struct {
	Components [4]Component
	Bytes      uint8
	Encoding   Encoding
}

// Word returns the format word of an image of the given size in bytes: all that code may be
// specialized for.
func (f PixelFormat) Word(size uint64) uint64 {
	word := uint64(f.Bytes)<<52 | uint64(f.Encoding)<<57
	for i, c := range f.Components {
		word |= (uint64(c.Offset) | uint64(c.Bits)<<7) << (13 * i)
	}
	if size > Limit32 {
		word |= 1 << 60
	}
	return word
}
