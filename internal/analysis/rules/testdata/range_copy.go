package main

type particle struct {
	mass  int
	trail [80]int
}

//go:noinline
func heaviest(all []particle, k int) (most int) {
	for _, p := range all { // want go/LargeCopy; heat 90 on movups|rep; says indices
		most = max(most, p.mass+p.trail[k])
	}
	return most
}

func main() { println(heaviest(make([]particle, 100), 3)) }
