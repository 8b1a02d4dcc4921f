package abi

import "unsafe"

// Image is the descriptor whose address is the value of an image argument.
// The layers of an array lie along the axis after its last dimension.
type Image struct {
	Format               uint64    // see PixelFormat.Word
	Pixels               uint64    `c:"global uchar *"`
	RowPitch, SlicePitch uint64    `c:"long"`
	Size                 [3]uint32 `c:"int"`
	ChannelOrder         uint32    `c:"int"`
	ChannelType          uint32    `c:"int"`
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

// The first bit of each field of a format word. The four components come first, each an offset and then a width.
const (
	FormatWidthBit     = 7 // within a component
	FormatComponentEnd = 13
	FormatBytesBit     = 4 * FormatComponentEnd
	FormatEncodingBit  = 57
	FormatLargeBit     = 60 // set if some offset into the image needs more than 31 bits
)

// Word returns the format word of an image of the given size in bytes: all that code may be
// specialized for.
func (f PixelFormat) Word(size uint64) uint64 {
	word := uint64(f.Bytes)<<FormatBytesBit | uint64(f.Encoding)<<FormatEncodingBit
	for i, c := range f.Components {
		word |= (uint64(c.Offset) | uint64(c.Bits)<<FormatWidthBit) << (FormatComponentEnd * i)
	}
	if size > Limit32 {
		word |= 1 << FormatLargeBit
	}
	return word
}
