package cpu

import (
	"trefoil/binary"
	"trefoil/core"
)

// describeImage returns the descriptor through which kernels see an image.
func describeImage(m *core.Mem) binary.Image {
	i := m.Image
	return binary.Image{
		Format: i.Pixel.Word(m.Size), Pixels: uint64(address(m)), RowPitch: i.Row, SlicePitch: i.Slice,
		Size:         [3]uint32{uint32(i.Size[0]), uint32(i.Size[1]), uint32(i.Size[2])},
		ChannelOrder: i.Format.Order, ChannelType: i.Format.Type,
	}
}
