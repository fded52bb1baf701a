define internal i32 @endless(ptr %p) {
  %a = load ptr, ptr %p, align 8
  %v = call i32 @endless(ptr %a)
  ret i32 %v
}

define internal i32 @even(i32 %p) {
  %slot = alloca i32, align 4
  %less = sub i32 %p, 1
  store i32 %less, ptr %slot, align 4
  %end = icmp eq i32 %p, 0
  br i1 %end, label %done, label %again

again:                                            ; preds = %0
  %1 = load i32, ptr %slot, align 4
  %r = call i32 @odd(i32 %1)
  ret i32 %r

done:                                             ; preds = %0
  ret i32 0
}

define internal i32 @odd(i32 %p) {
  %slot = alloca i32, align 4
  %less = sub i32 %p, 1
  store i32 %less, ptr %slot, align 4
  %end = icmp eq i32 %p, 0
  br i1 %end, label %done, label %again

again:                                            ; preds = %0
  %1 = load i32, ptr %slot, align 4
  %r = call i32 @even(i32 %1)
  ret i32 %r

done:                                             ; preds = %0
  ret i32 0
}

define internal i32 @inner(i32 %p) {
  %slot = alloca i32, align 4
  store i32 %p, ptr %slot, align 4
  %1 = load i32, ptr %slot, align 4
  %r = call i32 @outer(i32 %1)
  ret i32 %r
}

define internal i32 @outer(i32 %p) {
  %v = call i32 @inner(i32 %p)
  ret i32 %v
}

define void @caller(ptr %q) {
  %1 = call i32 @endless(ptr %q)
  %2 = load i32, ptr %q, align 4
  %3 = call i32 @even(i32 %2)
  %4 = load i32, ptr %q, align 4
  %5 = call i32 @inner(i32 %4)
  ret void
}
