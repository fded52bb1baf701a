#include "textflag.h"

// The stack holds argc, the pointers of argv, a null, and those of the environment.
TEXT ·Entry(SB), NOSPLIT|NOFRAME, $0-0
	MOVD RSP, R19
	MOVD $163, R8 // getrlimit
	MOVD $9, R0   // RLIMIT_AS
	SUB  $16, R19, R1
	SVC
	CBNZ R0, start
	MOVD (R1), R0
	LSR  $30, R0
	CBNZ R0, start

	// Three pointers take the place of argc and the two words below.
	MOVD (R19), R0
	ADD  R0<<3, R19, R2
	ADD  $16, R2
	MOVD ·shell(SB), R0
	MOVD R0, (R1)
	MOVD ·shellOption(SB), R3
	MOVD R3, 8(R1)
	MOVD ·withoutRoom(SB), R3
	MOVD R3, 16(R1)
	MOVD $221, R8 // execve
	SVC
	MOVD $94, R8 // exit_group
	MOVD $2, R0
	SVC

start:
	MOVD $1, R19

signal:
	MOVD $134, R8 // rt_sigaction
	MOVD R19, R0
	MOVD $0, R1
	MOVD $·inherited(SB), R2
	ADD  R19<<5, R2
	MOVD $8, R3
	SVC
	ADD  $1, R19
	CMP  $32, R19
	BLO  signal
	JMP _rt0_arm64_linux(SB)
