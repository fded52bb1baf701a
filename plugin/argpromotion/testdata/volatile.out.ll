define internal i32 @device(ptr %p) {
  %v = load volatile i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @shared(ptr %p) {
  %v = load atomic i32, ptr %p acquire, align 4
  ret i32 %v
}

define internal i32 @plain(i32 %p) {
  ret i32 %p
}

define void @caller(ptr %q) {
  %1 = call i32 @device(ptr %q)
  %2 = call i32 @shared(ptr %q)
  %3 = load i32, ptr %q, align 4
  %4 = call i32 @plain(i32 %3)
  ret void
}
