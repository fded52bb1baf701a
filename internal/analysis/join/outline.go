package join

import (
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// An Outline tells what each instruction and loop of one function is, hot or not.
type Outline struct {
	Body *code.Body
	// Frames, Roles and Siblings are parallel to Body.Instructions. Only a loop and the code that
	// serves it have a role. Siblings are the copies of that loop.
	Frames   []Frame
	Roles    []remark.Role
	Siblings [][]*code.Loop
	// LoopFrames is parallel to Body.Loops, and says where each is written.
	LoopFrames []Frame
}

// Outline reads a function as Hotspots does.
func (p *Program) Outline(body *code.Body) (*Outline, error) {
	d, err := p.newPartition(body)
	if err != nil {
		return nil, err
	}
	d.claimLoops()
	o := &Outline{Body: body, Frames: d.frames, Roles: d.roles, Siblings: make([][]*code.Loop, len(d.owners))}
	for i, h := range d.owners {
		if h != nil {
			o.Siblings[i] = h.Loops
		}
	}
	for _, loop := range body.Loops {
		o.LoopFrames = append(o.LoopFrames, d.frameOf(loop))
	}
	return o, nil
}

// LoopOf returns the machine loop that a copy is, or nil.
func (o *Outline) LoopOf(c *remark.Copy) *code.Loop {
	if c.Role == "" || c.Role == remark.RoleChecks {
		return nil
	}
	return loopOf(o.Body, c)
}
