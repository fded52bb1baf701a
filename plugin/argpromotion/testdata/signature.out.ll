declare i32 @next(ptr)

define internal i32 @variadic(ptr %p, ...) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @tail_calls(ptr %p) {
  %a = load ptr, ptr %p, align 8
  %v = musttail call i32 @next(ptr %a)
  ret i32 %v
}

define internal i32 @tail_called(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @tail_caller(ptr %p) {
  %v = musttail call i32 @tail_called(ptr %p)
  ret i32 %v
}

; Function Attrs: noinline optnone
define internal i32 @unoptimized(ptr %p) #0 {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @plain(i32 %p) {
  ret i32 %p
}

define void @caller(ptr %q) {
  %1 = call i32 (ptr, ...) @variadic(ptr %q)
  %2 = call i32 @tail_calls(ptr %q)
  %3 = call i32 @unoptimized(ptr %q)
  %4 = load i32, ptr %q, align 4
  %5 = call i32 @plain(i32 %4)
  ret void
}

attributes #0 = { noinline optnone }
