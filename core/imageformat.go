package core

import (
	"maps"
	"slices"
	"strings"

	"trefoil/cl"
	"trefoil/internal/abi"
)

// ImageFormat is a cl_image_format, and has its layout.
type ImageFormat struct{ Order, Type uint32 }

// channelType says how the channels of a CL_* data type are stored.
type channelType struct {
	encoding abi.Encoding
	bits     uint8
}

var channelTypes = map[uint32]channelType{
	cl.UnormInt8:     {abi.Unorm, 8},
	cl.UnormInt16:    {abi.Unorm, 16},
	cl.SnormInt8:     {abi.Snorm, 8},
	cl.SnormInt16:    {abi.Snorm, 16},
	cl.UnsignedInt8:  {abi.UnsignedInt, 8},
	cl.UnsignedInt16: {abi.UnsignedInt, 16},
	cl.UnsignedInt32: {abi.UnsignedInt, 32},
	cl.SignedInt8:    {abi.SignedInt, 8},
	cl.SignedInt16:   {abi.SignedInt, 16},
	cl.SignedInt32:   {abi.SignedInt, 32},
	cl.HalfFloat:     {abi.HalfFloat, 16},
	cl.Float:         {abi.SingleFloat, 32},
}

// packedType is a data type whose channels share one integer.
type packedType struct {
	orders        []uint32 // those that it may have; the first is supported
	bytes         uint8
	offsets, bits [4]uint8
}

var packedTypes = map[uint32]packedType{
	cl.UnormShort565:   {[]uint32{cl.RGB, cl.RGBx}, 2, [4]uint8{11, 5, 0}, [4]uint8{5, 6, 5}},
	cl.UnormShort555:   {[]uint32{cl.RGB, cl.RGBx}, 2, [4]uint8{10, 5, 0}, [4]uint8{5, 5, 5}},
	cl.UnormInt101010:  {[]uint32{cl.RGB, cl.RGBx}, 4, [4]uint8{20, 10, 0}, [4]uint8{10, 10, 10}},
	cl.UnormInt1010102: {[]uint32{cl.RGBA}, 4, [4]uint8{22, 12, 2, 0}, [4]uint8{10, 10, 10, 2}},
}

// channelOrder gives the components that each channel holds, and the supported data types.
type channelOrder struct {
	channels string
	types    []uint32
	srgb     bool
}

var (
	everyType = slices.Collect(maps.Keys(channelTypes))
	byteTypes = []uint32{cl.UnormInt8, cl.SnormInt8, cl.UnsignedInt8, cl.SignedInt8}
	realTypes = []uint32{cl.UnormInt8, cl.UnormInt16, cl.SnormInt8, cl.SnormInt16, cl.HalfFloat, cl.Float}
)

var channelOrders = map[uint32]channelOrder{
	cl.R:         {channels: "r", types: everyType},
	cl.A:         {channels: "a", types: everyType},
	cl.RG:        {channels: "r g", types: everyType},
	cl.RA:        {channels: "r a", types: everyType},
	cl.RGBA:      {channels: "r g b a", types: everyType},
	cl.BGRA:      {channels: "b g r a", types: byteTypes},
	cl.ARGB:      {channels: "a r g b", types: byteTypes},
	cl.ABGR:      {channels: "a b g r", types: byteTypes},
	cl.Luminance: {channels: "rgb", types: realTypes},
	cl.Intensity: {channels: "rgba", types: realTypes},
	cl.Depth:     {channels: "r", types: []uint32{cl.UnormInt16, cl.Float}},
	cl.SRGBA:     {channels: "r g b a", types: []uint32{cl.UnormInt8}, srgb: true},
	cl.SBGRA:     {channels: "b g r a", types: []uint32{cl.UnormInt8}, srgb: true},
	cl.RGB:       {}, cl.Rx: {}, cl.RGx: {}, cl.RGBx: {}, cl.SRGB: {}, cl.SRGBx: {},
}

// String returns the names of the order and of the data type.
func (f ImageFormat) String() string {
	return "{" + cl.Name(uint64(f.Order)) + ", " + cl.Name(uint64(f.Type)) + "}"
}

// Valid reports whether the specification has such a format.
func (f ImageFormat) Valid() bool {
	if packed, ok := packedTypes[f.Type]; ok {
		return slices.Contains(packed.orders, f.Order)
	}
	_, knownOrder := channelOrders[f.Order]
	_, knownType := channelTypes[f.Type]
	return knownOrder && knownType
}

// Supported reports whether an image of a CL_MEM_OBJECT_* type can have the format.
func (f ImageFormat) Supported(imageType uint32) bool {
	if packed, ok := packedTypes[f.Type]; ok {
		return f.Order == packed.orders[0]
	}
	if f.Order == cl.Depth && imageType != cl.MemObjectImage2D && imageType != cl.MemObjectImage2DArray {
		return false
	}
	return slices.Contains(channelOrders[f.Order].types, f.Type)
}

// SupportedFormats lists the formats that an image of a CL_MEM_OBJECT_* type can have.
func SupportedFormats(imageType uint32) []ImageFormat {
	types := append(slices.Sorted(maps.Keys(channelTypes)), slices.Sorted(maps.Keys(packedTypes))...)
	var formats []ImageFormat
	for _, order := range slices.Sorted(maps.Keys(channelOrders)) {
		for _, t := range types {
			if f := (ImageFormat{order, t}); f.Supported(imageType) {
				formats = append(formats, f)
			}
		}
	}
	return formats
}

// Pixel returns the layout of a supported format's pixels.
func (f ImageFormat) Pixel() abi.PixelFormat {
	if packed, ok := packedTypes[f.Type]; ok {
		return packed.pixel()
	}
	order, t := channelOrders[f.Order], channelTypes[f.Type]
	p := abi.PixelFormat{Encoding: t.encoding}
	if order.srgb {
		p.Encoding = abi.SRGB
	}
	for channel := range strings.FieldsSeq(order.channels) {
		for _, name := range channel {
			p.Components[strings.IndexRune("rgba", name)] = abi.Component{Offset: p.Bytes * 8, Bits: t.bits}
		}
		p.Bytes += t.bits / 8
	}
	return p
}

func (t packedType) pixel() abi.PixelFormat {
	p := abi.PixelFormat{Bytes: t.bytes, Encoding: abi.Unorm}
	for i := range p.Components {
		p.Components[i] = abi.Component{Offset: t.offsets[i], Bits: t.bits[i]}
	}
	return p
}
