; RUN: llc -mtriple=aarch64 -O0 -global-isel -global-isel-abort=2 2>diagnostics
; RUN: llc -mtriple=x86_64 -O0 -global-isel -global-isel-abort=2 2>diagnostics
; RUN: llc -mtriple=aarch64 -O2
define <3 x i7> @odd(<3 x i7> %a) {
  %r = call <3 x i7> @llvm.bitreverse(<3 x i7> %a)
  ret <3 x i7> %r
}

define void @wide(ptr %p) {
  %a = load i256, ptr %p
  %r = call i256 @llvm.bswap(i256 %a)
  store i256 %r, ptr %p
  ret void
}

define void @deinterleave(ptr %p, ptr %q) {
  %second = getelementptr inbounds <4 x float>, ptr %p, i64 1
  %a = load <4 x float>, ptr %p, align 16
  %b = load <4 x float>, ptr %second, align 16
  %even = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  store volatile <4 x float> %even, ptr %q
  store volatile <4 x float> %odd, ptr %q
  ret void
}
