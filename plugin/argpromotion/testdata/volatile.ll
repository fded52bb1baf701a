; The loads must be neither volatile nor atomic.

; want PromotionOfOrderedLoad volatile
define internal i32 @device(ptr %p) {
  %v = load volatile i32, ptr %p
  ret i32 %v
}

; want PromotionOfOrderedLoad atomic
define internal i32 @shared(ptr %p) {
  %v = load atomic i32, ptr %p acquire, align 4
  ret i32 %v
}

; want ArgumentPromoted
define internal i32 @plain(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfExported
define void @caller(ptr %q) {
  call i32 @device(ptr %q)
  call i32 @shared(ptr %q)
  call i32 @plain(ptr %q)
  ret void
}
