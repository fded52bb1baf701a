; An attribute of the calling convention blocks promotion. One that describes the pointer is dropped,
; as are the memory effects if a pointer takes its place.

; want PromotionOfSpecialPointer byval
define internal i32 @copied(ptr byval(i32) %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want ArgumentPromoted
define internal i32 @described(ptr nonnull align 4 %p, i8 zeroext %k) memory(argmem: read) {
  %v = load i32, ptr %p
  %w = zext i8 %k to i32
  %s = add i32 %v, %w
  ret i32 %s
}

; want ArgumentPromoted as ptr
; want PromotionOfUsedPointer store
define internal i32 @writes_through(ptr %p) memory(write, argmem: read) {
  %a = load ptr, ptr %p
  store i32 1, ptr %a
  ret i32 0
}

; want PromotionOfExported
define void @caller(ptr %q) {
  call i32 @copied(ptr byval(i32) %q)
  call i32 @described(ptr nonnull %q, i8 zeroext 3)
  call i32 @writes_through(ptr %q) memory(write, argmem: read)
  ret void
}
