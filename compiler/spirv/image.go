package spirv

import "strings"

type image struct {
	dimensions       int
	layered, isDepth bool
}

var accessCodes = map[string]string{"read_only": "_ro", "write_only": "_wo", "read_write": "_rw"}

var imageOperations = map[string]operation{
	"OpSampledImage": func(r *reader) value { return r.construct(r.resultType, r.values()) },
	"OpImage":        func(r *reader) value { return r.extract(r.value(), 0) },
	"OpImageSampleExplicitLod": func(r *reader) value {
		pair := r.value()
		return r.readPixel(r.extract(pair, 0), r.extract(pair, 1))
	},
	"OpImageRead":         func(r *reader) value { return r.readPixel(r.value()) },
	"OpImageWrite":        (*reader).writePixel,
	"OpImageQuerySize":    (*reader).imageSize,
	"OpImageQuerySizeLod": (*reader).imageSize,
	"OpImageQueryOrder":   imageEnumerator("get_image_channel_order", 0x10b0),
	"OpImageQueryFormat":  imageEnumerator("get_image_channel_data_type", 0x10d0),
}

func (r *reader) imageType() *typ {
	const bufferDimension = 5
	_, dimension := r.typ(), r.oneOf("dimension", 0, 1, 2, bufferDimension)
	i := image{dimensions: dimension%bufferDimension + 1, isDepth: r.word() == 1, layered: r.word() == 1}
	r.require(r.word() == 0, "multisampled images are not supported")
	_, _ = r.word(), r.word()
	access := r.accessQualifier()

	name := []string{"image1d", "image2d", "image3d", bufferDimension: "image1d_buffer"}[dimension]
	r.require(!i.layered || dimension < 2, "this kind of image has no arrays")
	r.require(!i.isDepth || dimension == 1, "this kind of image has no depth")
	suffix := strings.Repeat("_array", int(truth(i.layered))) + strings.Repeat("_depth", int(truth(i.isDepth)))
	t := handleType(name + suffix)
	t.image, t.access = i, access
	return t
}

func (r *reader) accessQualifier() string {
	return []string{"read_only", "write_only", "read_write"}[r.oneOf("access qualifier", 0, 1, 2)]
}

// constantSampler gives the bits that OpenCL C's constants would have.
func (r *reader) constantSampler() {
	addressing, normalized := r.oneOf("addressing mode", 0, 1, 2, 3, 4), r.oneOf("flag", 0, 1)
	bits := addressing<<1 | normalized | (r.oneOf("filter", 0, 1)+1)<<4
	r.define(r.resultID, onceInFunction(func() value {
		return r.callSymbol(samplerType, "__translate_sampler_initializer", intOf(bits))
	}))
}

func (r *reader) coordinate(i image) value {
	r.require(i.dimensions > 0, "its operand is not an image")
	lanes := i.dimensions + int(truth(i.layered))
	return r.withLanes(r.value(), lanes+lanes/3)
}

func (i image) channels() int {
	if i.isDepth {
		return 1
	}
	return 4
}

// colorSuffix reads the image operands. Without mipmaps, only the one that says "unsigned" matters.
func (r *reader) colorSuffix(color *typ) string {
	const zeroExtend = 0x2000
	switch unsigned := r.optionalWord()&zeroExtend != 0; {
	case color.scalar().kind == floatKind:
		return color.scalar().text[:1]
	case unsigned:
		return "ui"
	}
	return "i"
}

// readPixel takes an image, and perhaps a sampler.
func (r *reader) readPixel(args ...value) value {
	i := args[0].t.image
	args = append(args, r.coordinate(i))
	color := r.call(vectorOf(r.resultType.scalar(), i.channels()), "read_image"+r.colorSuffix(r.resultType), args...)
	return r.withLanes(color, r.resultType.lanes())
}

func (r *reader) writePixel() value {
	target := r.value()
	at, color := r.coordinate(target.t.image), r.withLanes(r.value(), target.t.image.channels())
	suffix := r.colorSuffix(color.t)
	return r.call(voidType, "write_image"+suffix, target, at, color.withSign(suffix != "ui"))
}

func (r *reader) imageSize() value {
	v, element := r.value(), r.resultType.scalar()
	r.require(v.t.image.dimensions > 0, "its operand is not an image")
	var sizes []value
	for _, name := range []string{"get_image_width", "get_image_height", "get_image_depth"}[:v.t.image.dimensions] {
		sizes = append(sizes, r.resize(r.call(intType, name, v), element, false))
	}
	if v.t.image.layered {
		sizes = append(sizes, r.resize(r.call(sizeType, "get_image_array_size", v), element, false))
	}
	return r.withLanes(r.vector(sizes), r.resultType.lanes())
}

// imageEnumerator converts one of OpenCL's enumerations, which starts at first, to SPIR-V's, which starts at zero.
func imageEnumerator(name string, first int) operation {
	return func(r *reader) value {
		return r.resize(r.binary("sub", r.call(intType, name, r.value()), intOf(first)), r.resultType, false)
	}
}
