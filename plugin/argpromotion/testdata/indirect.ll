; Every use of the function must be a direct call with its own type.

@table = global ptr @in_table

declare void @take(ptr)

; want PromotionOfIndirect in a constant
define internal i32 @in_table(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfIndirect in call
define internal i32 @passed(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfIndirect in call
define internal i32 @passed_to_itself(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfIndirect in call
define internal i32 @other_type(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want ArgumentPromoted
define internal i32 @direct(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfExported
define void @caller(ptr %q) {
  call i32 @in_table(ptr %q)
  call void @take(ptr @passed)
  call i32 @passed_to_itself(ptr @passed_to_itself)
  call i32 @other_type(ptr %q, i32 1)
  call i32 @direct(ptr %q)
  ret void
}
