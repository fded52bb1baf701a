; Some signatures may not change.

declare i32 @next(ptr)

; want PromotionOfFixedSignature variable
define internal i32 @variadic(ptr %p, ...) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfFixedSignature musttail
define internal i32 @tail_calls(ptr %p) {
  %a = load ptr, ptr %p
  %v = musttail call i32 @next(ptr %a)
  ret i32 %v
}

; want PromotionOfFixedSignature musttail
define internal i32 @tail_called(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfExported
define i32 @tail_caller(ptr %p) {
  %v = musttail call i32 @tail_called(ptr %p)
  ret i32 %v
}

; want PromotionOfFixedSignature optnone
define internal i32 @unoptimized(ptr %p) noinline optnone {
  %v = load i32, ptr %p
  ret i32 %v
}

; want ArgumentPromoted
define internal i32 @plain(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfExported
define void @caller(ptr %q) {
  call i32 (ptr, ...) @variadic(ptr %q)
  call i32 @tail_calls(ptr %q)
  call i32 @unoptimized(ptr %q)
  call i32 @plain(ptr %q)
  ret void
}
