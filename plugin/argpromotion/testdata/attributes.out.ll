define internal i32 @copied(ptr byval(i32) %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; Function Attrs: memory(argmem: read)
define internal i32 @described(i32 %p, i8 zeroext %k) #0 {
  %w = zext i8 %k to i32
  %s = add i32 %p, %w
  ret i32 %s
}

define internal i32 @writes_through(ptr %p) {
  store i32 1, ptr %p, align 4
  ret i32 0
}

define void @caller(ptr %q) {
  %1 = call i32 @copied(ptr byval(i32) %q)
  %2 = load i32, ptr %q, align 4
  %3 = call i32 @described(i32 %2, i8 zeroext 3)
  %4 = load ptr, ptr %q, align 8
  %5 = call i32 @writes_through(ptr %4)
  ret void
}

attributes #0 = { memory(argmem: read) }
