package emulate

import "math"

// toFloat reads the bits of a float of four or eight bytes.
func toFloat(bits uint64, bytes int) float64 {
	if bytes == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// fromFloat rounds to a size. A sum, product, quotient or root of single precision comes out the same
// as if it had never been double.
func fromFloat(value float64, bytes int) uint64 {
	if bytes == 4 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// fromInteger rounds once, to a size.
func fromInteger[T int64 | uint64](value T, bytes int) uint64 {
	if bytes == 4 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(float64(value))
}

// fused returns a*b+c, rounded once to a size.
func fused(a, b, c float64, bytes int) uint64 {
	result := math.FMA(a, b, c)
	if bytes == 8 || math.IsInf(result, 0) || result != result {
		return fromFloat(result, bytes)
	}
	// The product of singles is exact as a double. An inexact sum is made odd, so that it cannot round twice.
	product := float64(a * b)
	part := result - product
	if lost := (product - (result - part)) + (c - part); lost != 0 && math.Float64bits(result)&1 == 0 {
		result = math.Nextafter(result, math.Copysign(math.Inf(1), lost))
	}
	return fromFloat(result, bytes)
}

var arithmetic = map[string]func(a, b float64) float64{
	"ADD": func(a, b float64) float64 { return a + b },
	"SUB": func(a, b float64) float64 { return a - b },
	"MUL": func(a, b float64) float64 { return a * b },
	"DIV": func(a, b float64) float64 { return a / b },
}
