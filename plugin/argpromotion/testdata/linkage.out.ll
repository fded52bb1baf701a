define i32 @exported(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @hidden(i32 %p) {
  ret i32 %p
}

define void @caller(ptr %q) {
  %1 = call i32 @exported(ptr %q)
  %2 = load i32, ptr %q, align 4
  %3 = call i32 @hidden(i32 %2)
  ret void
}
