package main

import (
	"os"
	"runtime/pprof"
)

type point struct{ x, y, z int }

var last *point

//go:noinline
func walk(n int) {
	for i := range n {
		last = &point{i, i + 1, i + 2}
	}
}

func main() {
	if len(os.Args) > 1 {
		file, _ := os.Create(os.Args[1])
		pprof.StartCPUProfile(file)
		defer pprof.StopCPUProfile()
	}
	walk(20_000_000)
}
