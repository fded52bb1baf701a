package main

//go:noinline
func squares(n int) (all []int) {
	for i := range n {
		all = append(all, i*i) // want whyopt/Idiom/Growth; heat 80 beneath growslice; says capacity
	}
	return all
}

func main() { println(len(squares(1000))) }
