package unwind

// A row says, for one instruction, how to find the canonical frame address (CFA) and the caller's registers.
type row struct {
	cfa          rule
	registers    [registerCount]rule
	returnColumn uint64
	signalFrame  bool
	kind         functionKind
}

type rule struct {
	kind       ruleKind
	register   uint64
	offset     int64
	expression []byte
}

type ruleKind uint8

const (
	unspecified ruleKind = iota
	undefined
	sameValue
	atOffset     // saved at CFA+offset
	isOffset     // equal to CFA+offset
	inRegister   // equal to register, plus offset for the CFA
	atExpression // saved at the expression's value
	isExpression // equal to the expression's value
)

// The call frame instructions. The first three hold an operand in their low six bits.
const (
	cfaAdvance = 0x40
	cfaOffset  = 0x80
	cfaRestore = 0xc0

	cfaNop                  = 0x00
	cfaAdvance1             = 0x02
	cfaAdvance2             = 0x03
	cfaAdvance4             = 0x04
	cfaOffsetExtended       = 0x05
	cfaRestoreExtended      = 0x06
	cfaUndefined            = 0x07
	cfaSameValue            = 0x08
	cfaRegister             = 0x09
	cfaRememberState        = 0x0a
	cfaRestoreState         = 0x0b
	cfaDefine               = 0x0c
	cfaDefineRegister       = 0x0d
	cfaDefineOffset         = 0x0e
	cfaDefineExpression     = 0x0f
	cfaExpression           = 0x10
	cfaOffsetExtendedSigned = 0x11
	cfaDefineSigned         = 0x12
	cfaDefineOffsetSigned   = 0x13
	cfaValueOffset          = 0x14
	cfaValueOffsetSigned    = 0x15
	cfaValueExpression      = 0x16
	cfaNegateSigning        = 0x2d
	cfaArgumentsSize        = 0x2e
)

const maxRemembered = 64

// row runs the function's program up to an address. It returns nil if that cannot be done.
func (f *function) row(address uint64) *row {
	m := rowMachine{common: f.common, location: f.start, target: address}
	m.returnColumn, m.signalFrame = f.common.returnColumn, f.common.signalFrame
	if !m.run(f.common.program) {
		return nil
	}
	m.initial = m.registers
	if !m.run(f.program) {
		return nil
	}
	return new(m.row)
}

type rowMachine struct {
	row
	common           *common
	location, target uint64
	initial          [registerCount]rule
	remembered       []row
}

// set ignores the vector registers, which play no part in finding a caller.
func (m *rowMachine) set(register uint64, r rule) {
	if register < registerCount {
		m.registers[register] = r
	}
}

func (m *rowMachine) run(program []byte) bool {
	in := cursor{data: program}
	scaled := func() int64 { return int64(in.unsigned()) * m.common.dataAlignment }
	scaledSigned := func() int64 { return in.signed() * m.common.dataAlignment }
	block := func() []byte { return in.take(in.unsigned()) }
	for in.more() && m.location <= m.target {
		op, operand := in.fixed(1), uint64(0)
		if op >= cfaAdvance {
			op, operand = op&0xc0, op&0x3f
		}
		switch op {
		case cfaNop, cfaNegateSigning:
		case cfaArgumentsSize:
			in.unsigned()
		case cfaAdvance:
			m.location += operand * m.common.codeAlignment
		case cfaAdvance1, cfaAdvance2, cfaAdvance4:
			m.location += in.fixed(1<<(op-cfaAdvance1)) * m.common.codeAlignment
		case cfaOffset:
			m.set(operand, rule{kind: atOffset, offset: scaled()})
		case cfaOffsetExtended:
			m.set(in.unsigned(), rule{kind: atOffset, offset: scaled()})
		case cfaOffsetExtendedSigned:
			m.set(in.unsigned(), rule{kind: atOffset, offset: scaledSigned()})
		case cfaValueOffset:
			m.set(in.unsigned(), rule{kind: isOffset, offset: scaled()})
		case cfaValueOffsetSigned:
			m.set(in.unsigned(), rule{kind: isOffset, offset: scaledSigned()})
		case cfaRestore, cfaRestoreExtended:
			if op == cfaRestoreExtended {
				operand = in.unsigned()
			}
			m.set(operand, m.initial[operand%registerCount])
		case cfaUndefined:
			m.set(in.unsigned(), rule{kind: undefined})
		case cfaSameValue:
			m.set(in.unsigned(), rule{kind: sameValue})
		case cfaRegister:
			m.set(in.unsigned(), rule{kind: inRegister, register: in.unsigned()})
		case cfaExpression:
			m.set(in.unsigned(), rule{kind: atExpression, expression: block()})
		case cfaValueExpression:
			m.set(in.unsigned(), rule{kind: isExpression, expression: block()})
		case cfaRememberState:
			if len(m.remembered) == maxRemembered {
				return false
			}
			m.remembered = append(m.remembered, m.row)
		case cfaRestoreState:
			last := len(m.remembered) - 1
			if last < 0 {
				return false
			}
			m.row, m.remembered = m.remembered[last], m.remembered[:last]
		case cfaDefine:
			m.cfa = rule{kind: inRegister, register: in.unsigned(), offset: int64(in.unsigned())}
		case cfaDefineSigned:
			m.cfa = rule{kind: inRegister, register: in.unsigned(), offset: scaledSigned()}
		case cfaDefineRegister:
			m.cfa.kind, m.cfa.register = inRegister, in.unsigned()
		case cfaDefineOffset:
			m.cfa.offset = int64(in.unsigned())
		case cfaDefineOffsetSigned:
			m.cfa.offset = scaledSigned()
		case cfaDefineExpression:
			m.cfa.kind, m.cfa.expression = isExpression, block()
		default:
			return false
		}
	}
	return !in.failed
}
