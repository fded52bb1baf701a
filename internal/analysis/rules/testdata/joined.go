package main

//go:noinline
func path(parts []string) (text string) {
	for _, part := range parts {
		text += "/" + part // want whyopt/Idiom/Concatenation; heat 90 beneath concatstring; says strings.Builder
	}
	return text
}

func main() { println(path([]string{"a", "b"})) }
