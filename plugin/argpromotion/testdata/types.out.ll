define internal i32 @two_types(ptr %p) {
  %v = load i32, ptr %p, align 4
  %w = load i8, ptr %p, align 1
  ret i32 %v
}

define internal i32 @vector(ptr %p) {
  %w = load <8 x i32>, ptr %p, align 32
  %v = extractelement <8 x i32> %w, i32 0
  ret i32 %v
}

define internal i32 @real(double %p) {
  %v = fptosi double %p to i32
  ret i32 %v
}

define void @caller(ptr %q) {
  %1 = call i32 @two_types(ptr %q)
  %2 = call i32 @vector(ptr %q)
  %3 = load double, ptr %q, align 8
  %4 = call i32 @real(double %3)
  ret void
}
