; The loads must have one scalar type.

; want PromotionOfType another has i32
define internal i32 @two_types(ptr %p) {
  %v = load i32, ptr %p
  %w = load i8, ptr %p
  ret i32 %v
}

; want PromotionOfType no scalar
define internal i32 @vector(ptr %p) {
  %w = load <8 x i32>, ptr %p
  %v = extractelement <8 x i32> %w, i32 0
  ret i32 %v
}

; want ArgumentPromoted as double
define internal i32 @real(ptr %p) {
  %w = load double, ptr %p
  %v = fptosi double %w to i32
  ret i32 %v
}

; want PromotionOfExported
define void @caller(ptr %q) {
  call i32 @two_types(ptr %q)
  call i32 @vector(ptr %q)
  call i32 @real(ptr %q)
  ret void
}
