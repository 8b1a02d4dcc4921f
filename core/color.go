package core

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/x448/float16"

	"trefoil/internal/abi"
)

// Color is the bits of a red, a green, a blue and an alpha: floats, or for an unnormalized format integers.
type Color [4]uint32

// Encode returns the pixel that is nearest to the color.
func (c Color) Encode(format abi.PixelFormat) []byte {
	var words [4]uint32
	for i, component := range format.Components {
		// Intensity and luminance are read into several components, but written from red alone.
		if component.Bits == 0 || slices.Index(format.Components[:], component) < i {
			continue
		}
		encoding := format.Encoding
		if encoding == abi.SRGB && i == 3 {
			encoding = abi.Unorm
		}
		mask := uint32(1<<component.Bits - 1)
		words[component.Offset/32] |= encodeComponent(c[i], encoding, mask) & mask << (component.Offset % 32)
	}
	var pixel []byte
	for _, word := range words {
		pixel = binary.LittleEndian.AppendUint32(pixel, word)
	}
	return pixel[:format.Bytes]
}

func encodeComponent(bits uint32, encoding abi.Encoding, mask uint32) uint32 {
	x := math.Float32frombits(bits)
	switch encoding {
	case abi.UnsignedInt:
		return min(bits, mask)
	case abi.SignedInt:
		return uint32(min(max(int32(bits), ^int32(mask/2)), int32(mask/2)))
	case abi.Unorm:
		return normalize(x, 0, float32(mask))
	case abi.Snorm:
		return normalize(x, -float32(mask/2+1), float32(mask/2))
	case abi.SRGB:
		return normalize(srgbFromLinear(x), 0, float32(mask))
	case abi.HalfFloat:
		return uint32(float16.Fromfloat32(x).Bits())
	default:
		return bits
	}
}

// normalize scales x so that one becomes high, and rounds it with saturation. NaN becomes zero.
func normalize(x, low, high float32) uint32 {
	if math.IsNaN(float64(x)) {
		return 0
	}
	return uint32(int32(math.RoundToEven(float64(min(max(x*high, low), high)))))
}

func srgbFromLinear(x float32) float32 {
	if x < 0.0031308 {
		return 12.92 * x
	}
	return float32(1.055*math.Pow(float64(x), 1/2.4) - 0.055)
}
