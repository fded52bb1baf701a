package stacks

import (
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/unwind"
	"github.com/whyopt/whyopt/internal/program/object"
)

// An Image is a module with the means to unwind through it.
type Image struct {
	module int
	path   string
	bucket bool
	// open is nil once the file has been read.
	open   func() (*object.File, error)
	layout profile.Layout
	frames *unwind.Table
}

// NewImage returns the image of a module. Its file is read when first needed, unless open is nil.
func (c *Collector) NewImage(m profile.Module, open func() (*object.File, error)) *Image {
	return &Image{module: c.Module(m), path: m.Path, bucket: m.IsBucket(), open: open}
}

func (img *Image) frame(offset profile.FileOffset) profile.Frame {
	if img.bucket {
		return profile.Frame{Module: img.module}
	}
	return profile.Frame{Module: img.module, Position: offset}
}

func (img *Image) table() *unwind.Table {
	if img.open != nil {
		if file, err := img.open(); err == nil {
			img.layout, img.frames = profile.LayoutOf(file.File), unwind.Load(file.File)
			file.Close()
		}
		img.open = nil
	}
	return img.frames
}

// address returns the link-time address of an offset, or 0.
func (img *Image) address(offset profile.FileOffset) uint64 {
	img.table()
	address, _ := img.layout.Address(offset)
	return uint64(address)
}
