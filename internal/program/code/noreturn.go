package code

import "strings"

// comesBack reports whether control may continue after a call.
func (b *Binary) comesBack(call *Instruction) bool {
	if neverReturns(call.Callee) {
		return false
	}
	callee := b.FunctionAt(call.Target)
	return callee == nil || callee.Range.Start() != call.Target || b.returns.get(callee, b.hasExit)
}

// hasExit reports whether a function has an instruction that could leave it. One that only ends
// in calls or traps, as a program's own fatal() does, has none.
func (b *Binary) hasExit(function *Function) bool {
	ranges := function.Ranges()
	var in Instruction
	for _, r := range ranges {
		for data, address := b.bytesOf(r), r.Start(); len(data) > 0; data, address = data[in.Size:], in.Range().End() {
			in = b.decodeOne(data, address)
			if in.Flow == Return || in.Flow == IndirectJump || (in.Flow == Jump || in.Flow == Branch) && !Contains(ranges, in.Target) {
				return true
			}
		}
	}
	return in.Flow == Next && in.Class&Nop == 0 // assembly may run on into the next symbol
}

// neverReturns knows the functions of the language runtimes. Go's morestack does come back, but
// only to restart the function, which is no loop.
func neverReturns(symbol string) bool {
	switch symbol {
	case "abort", "exit", "_exit", "_Exit", "quick_exit", "pthread_exit", "thrd_exit", "err", "errx", "verr", "verrx",
		"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "__assert_fail", "__assert_perror_fail", "__stack_chk_fail",
		"__chk_fail", "__fortify_fail", "_Unwind_Resume", "__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast", "__cxa_bad_typeid",
		"__cxa_call_terminate", "__cxa_call_unexpected", "__cxa_pure_virtual", "__cxa_throw_bad_array_new_length",
		"__clang_call_terminate", "_ZSt9terminatev", "runtime.gopanic", "runtime.throw", "runtime.fatal":
		return true
	}
	return hasPrefix(symbol, "runtime.panic", "runtime.goPanic", "runtime.morestack", "__asan_report_load", "__asan_report_store") && !strings.HasSuffix(symbol, "_noabort") && !strings.HasPrefix(symbol, "runtime.panicCheck") ||
		hasPrefix(symbol, "_ZSt", "_ZNSt") && hasPart(symbol, "__throw_", "__glibcxx_assert_fail") ||
		strings.Contains(symbol, "4core9panicking")
}
