package sampler

// briefThreads picks the period for new threads. Each thread's first sample comes a whole period after
// its start, so one that ends sooner is never seen. While such threads matter, the period shrinks to a
// quarter of their life. All amounts are in the clock's unit.
type briefThreads struct {
	normal, period int64
	// running holds what the samples of each thread that started during the run have weighed.
	running map[int]int64
	started int64
	// Since the last review: what all samples weighed, and the number and weight of the brief threads that ended.
	all, ended, endedWeight int64
}

const (
	samplesInBriefThread = 4
	finestPeriod         = 16 // parts of the normal one
	threadsToJudgeBy     = 8
	periodsToCalmDown    = 100
)

func newBriefThreads(period int64) briefThreads {
	return briefThreads{normal: period, period: period, running: map[int]int64{}}
}

func (b *briefThreads) start(thread int) { b.running[thread], b.started = 0, b.started+1 }

func (b *briefThreads) sample(thread int, weight int64) {
	b.all += weight
	if _, known := b.running[thread]; known {
		b.running[thread] += weight
	}
}

func (b *briefThreads) end(thread int) {
	if weight, known := b.running[thread]; known && weight < samplesInBriefThread*b.normal {
		b.ended, b.endedWeight = b.ended+1, b.endedWeight+weight
	}
	delete(b.running, thread)
}

// review returns the period that new threads should have, and whether that is news.
func (b *briefThreads) review() (period int64, changed bool) {
	// A thread goes on for half a period after its last sample, on average.
	life := b.endedWeight/max(b.ended, 1) + b.period/2
	switch matters := b.ended*min(life, b.normal/2)*50 > b.all; {
	case b.ended >= threadsToJudgeBy && matters:
		period = min(max(life/samplesInBriefThread, b.normal/finestPeriod), b.normal)
	case b.all > periodsToCalmDown*b.normal:
		period = b.normal
	default:
		return b.period, false
	}
	// A small change is not worth a call for each processor.
	if changed = 4*period < 3*b.period || 3*period > 4*b.period || period == b.normal && b.period != period; changed {
		b.period = period
	}
	b.all, b.ended, b.endedWeight = 0, 0, 0
	return b.period, changed
}
