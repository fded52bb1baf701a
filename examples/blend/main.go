// Blend mixes two images. Its hot loop indexes three slices whose lengths the compiler cannot
// relate, so each pixel pays for bounds checks.
//
//	whyopt run examples/blend
package main

import "fmt"

func blend(out, front, back []uint8, width, row int) {
	for x := range width {
		at := row*width + x
		out[at] = front[at]/2 + back[at]/2
	}
}

var width, height = 512, 64

func main() {
	front, back, out := make([]uint8, width*height), make([]uint8, width*height), make([]uint8, width*height)
	for i := range front {
		front[i], back[i] = uint8(i), uint8(i>>3)
	}
	sum := 0
	for frame := range 25_000 {
		for row := range height {
			blend(out, front, back, width, row)
		}
		sum += int(out[frame%len(out)])
	}
	fmt.Println("checksum", sum)
}
