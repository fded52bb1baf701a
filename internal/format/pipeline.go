package format

import (
	"errors"
	"io"
	"runtime"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// A Batch is the records of one piece of a file, and the flaws among them.
type Batch struct {
	Records []remark.Record
	// Lines is the number of lines in the piece, in a format that has them.
	Lines    int
	problems []placedProblem
}

type placedProblem struct {
	Problem
	before int // the index of the next record
}

// Warn notes a flaw after the records so far. Its line counts on from the Lines of earlier batches.
func (b *Batch) Warn(problem Problem) {
	b.problems = append(b.problems, placedProblem{problem, len(b.Records)})
}

// A Piece turns one stretch of a file after another into records. It may reuse their slices.
type Piece interface {
	// Fill takes the next stretch of the file. The pieces of a file fill one at a time, in order, until
	// one returns an error: io.EOF at the end. That one is parsed too.
	Fill(*Batch) error
	// Parse does the rest of the work, side by side with other pieces.
	Parse(*Batch)
}

// A Pipeline is a Reader that works on several pieces of a file ahead of its caller, and hands the
// records out in order. It numbers those that come without an ID.
type Pipeline struct {
	options  Options
	newPiece func() Piece
	ahead    []*stage // in order
	last     *stage   // the latest to be started
	current  *stage
	next     int // of current.Records
	problem  int // of current.problems
	lines    int // before current
	index    uint32
}

type stage struct {
	Batch
	piece Piece
	err   error
	// filled hands the file on to the next stage, with the error that ended it, if any.
	filled chan error
	parsed chan struct{}
}

// NewPipeline returns a reader of the pieces that newPiece makes, which share one file.
func NewPipeline(options Options, newPiece func() Piece) *Pipeline {
	return &Pipeline{options: options, newPiece: newPiece, current: &stage{}}
}

// Record returns the record that Scan found.
func (p *Pipeline) Record() *remark.Record { return &p.current.Records[p.next-1] }

// Err returns the failure to read, if any, that ended the scan.
func (p *Pipeline) Err() error {
	if errors.Is(p.current.err, io.EOF) {
		return nil
	}
	return p.current.err
}

// Scan advances to the next record, and reports whether there is one.
func (p *Pipeline) Scan() bool {
	for {
		s := p.current
		for ; p.problem < len(s.problems) && s.problems[p.problem].before <= p.next; p.problem++ {
			problem := s.problems[p.problem].Problem
			if problem.Line > 0 {
				problem.Line += p.lines
			}
			p.options.Warn(problem)
		}
		if p.next < len(s.Records) {
			p.index++
			if record := &s.Records[p.next]; record.ID.IsZero() {
				record.ID = remark.ID{Unit: p.options.Unit, Index: p.index}
			}
			p.next++
			return true
		}
		if s.err != nil {
			return false
		}
		p.advance()
	}
}

// advance puts the finished stage back to work and waits for the next. Stages are added one at a
// time, so that a small file costs one.
func (p *Pipeline) advance() {
	const mostAhead = 8 // one caller cannot keep more of them busy
	started := p.last != nil
	p.lines += p.current.Lines
	p.start(p.current)
	if started && !p.options.InTurn && len(p.ahead) < min(2*runtime.GOMAXPROCS(0)+2, mostAhead) {
		p.start(&stage{})
	}
	p.current, p.next, p.problem = p.ahead[0], 0, 0
	p.ahead = slices.Delete(p.ahead, 0, 1)
	<-p.current.parsed
}

func (p *Pipeline) start(s *stage) {
	var turn chan error
	if p.last != nil {
		turn = p.last.filled
	}
	if s.piece == nil {
		s.piece = p.newPiece()
	}
	s.Batch = Batch{Records: s.Records[:0], problems: s.problems[:0]}
	s.filled, s.parsed = make(chan error, 1), make(chan struct{})
	p.last, p.ahead = s, append(p.ahead, s)
	go func() {
		defer close(s.parsed)
		if turn != nil {
			if s.err = <-turn; s.err != nil {
				s.filled <- s.err
				return
			}
		}
		s.err = s.piece.Fill(&s.Batch)
		s.filled <- s.err
		s.piece.Parse(&s.Batch)
	}()
}

// Wait returns once the file is no longer being read, and so may be closed.
func (p *Pipeline) Wait() {
	for _, s := range p.ahead {
		<-s.parsed
	}
}
