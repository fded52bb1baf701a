@table = global ptr @in_table

declare void @take(ptr)

define internal i32 @in_table(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @passed(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @passed_to_itself(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @other_type(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @direct(i32 %p) {
  ret i32 %p
}

define void @caller(ptr %q) {
  %1 = call i32 @in_table(ptr %q)
  call void @take(ptr @passed)
  %2 = call i32 @passed_to_itself(ptr @passed_to_itself)
  %3 = call i32 @other_type(ptr %q, i32 1)
  %4 = load i32, ptr %q, align 4
  %5 = call i32 @direct(i32 %4)
  ret void
}
