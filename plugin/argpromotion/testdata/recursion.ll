; A component is worked on until nothing changes, and that must come about.

; want PromotionInRecursion
define internal i32 @endless(ptr %p) {
  %a = load ptr, ptr %p
  %v = call i32 @endless(ptr %a)
  ret i32 %v
}

; want ArgumentPromoted
define internal i32 @even(ptr %p) {
  %slot = alloca i32
  %v = load i32, ptr %p
  %less = sub i32 %v, 1
  store i32 %less, ptr %slot
  %end = icmp eq i32 %v, 0
  br i1 %end, label %done, label %again
again:
  %r = call i32 @odd(ptr %slot)
  ret i32 %r
done:
  ret i32 0
}

; want ArgumentPromoted
define internal i32 @odd(ptr %p) {
  %slot = alloca i32
  %v = load i32, ptr %p
  %less = sub i32 %v, 1
  store i32 %less, ptr %slot
  %end = icmp eq i32 %v, 0
  br i1 %end, label %done, label %again
again:
  %r = call i32 @even(ptr %slot)
  ret i32 %r
done:
  ret i32 0
}

; want ArgumentPromoted
define internal i32 @inner(ptr %p) {
  %slot = alloca i32
  %v = load i32, ptr %p
  store i32 %v, ptr %slot
  %r = call i32 @outer(ptr %slot)
  ret i32 %r
}

; want ArgumentPromoted
define internal i32 @outer(ptr %p) {
  %v = call i32 @inner(ptr %p)
  ret i32 %v
}

; want PromotionOfExported
define void @caller(ptr %q) {
  call i32 @endless(ptr %q)
  call i32 @even(ptr %q)
  call i32 @inner(ptr %q)
  ret void
}
