package result

// A Bound is what a hotspot waits for.
type Bound string

// The bounds.
const (
	BoundMemory     Bound = "memory"
	BoundBranch     Bound = "branch"
	BoundLatency    Bound = "latency" // a dependence chain, or a store that is not forwarded
	BoundThroughput Bound = "throughput"
	BoundCall       Bound = "call"
	BoundLibrary    Bound = "library"
	BoundContention Bound = "contention"
	BoundUnknown    Bound = "unknown"
)

// Evidence is the best kind of measurement that a finding rests on.
type Evidence string

// The kinds of evidence, best first.
const (
	Counted Evidence = "counted" // by the processor's or a simulator's counters
	Stepped Evidence = "stepped" // by bursts of single steps
	Sampled Evidence = "sampled"
	Static  Evidence = "static"
)
