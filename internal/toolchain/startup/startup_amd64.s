#include "textflag.h"

// The stack holds argc, the pointers of argv, a null, and those of the environment.
TEXT ·Entry(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ SP, BX
	MOVQ $97, AX // getrlimit
	MOVQ $9, DI  // RLIMIT_AS
	LEAQ -16(BX), SI
	SYSCALL
	TESTQ AX, AX
	JNZ  start
	CMPQ (SI), $(1<<30)
	JAE  start

	// Three pointers take the place of argc and the two words below.
	MOVQ (BX), AX
	LEAQ 16(BX)(AX*8), DX
	MOVQ ·shell(SB), DI
	MOVQ DI, (SI)
	MOVQ ·shellOption(SB), AX
	MOVQ AX, 8(SI)
	MOVQ ·withoutRoom(SB), AX
	MOVQ AX, 16(SI)
	MOVQ $59, AX // execve
	SYSCALL
	MOVQ $231, AX // exit_group
	MOVQ $2, DI
	SYSCALL

start:
	MOVQ $1, DI

signal:
	MOVQ $13, AX // rt_sigaction
	XORQ SI, SI
	MOVQ DI, R8
	SHLQ $5, R8
	LEAQ ·inherited(SB), DX
	ADDQ R8, DX
	MOVQ $8, R10
	SYSCALL
	INCQ DI
	CMPQ DI, $32
	JB   signal
	JMP _rt0_amd64_linux(SB)
