package code

// formatNewerX86 formats the common instructions that x86asm does not know, or returns "".
func formatNewerX86(e *x86Encoding, in *Instruction) string {
	switch {
	case e.table == 1 && e.escape != 0 && e.opcode == 0x77 && e.vectorBytes == 16:
		return "vzeroupper"
	case e.table == 1 && e.escape != 0 && e.opcode == 0x77:
		return "vzeroall"
	case e.table == 1 && e.opcode == 0x1e && e.repeat == 0xf3 && !e.memory && e.reg == 7 && e.rm == 2:
		return "endbr64"
	}
	return ""
}
