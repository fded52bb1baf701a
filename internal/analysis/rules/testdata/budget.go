package main

import "fmt"

type stack struct {
	items []int
	err   error
}

func (s *stack) peek(depth int) int { // want go/TooCostly; says fmt.Errorf; says is called each time
	if depth >= len(s.items) {
		s.err = fmt.Errorf("depth %d of %d", depth, len(s.items))
		return 0
	}
	return s.items[depth] // heat 10 on mov
}

func main() {
	s, sum := &stack{items: make([]int, 100)}, 0
	for i := range 100 {
		sum += s.peek(i) // heat 60 on call; caller call.*peek
	}
	println(sum)
}
