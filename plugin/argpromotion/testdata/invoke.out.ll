declare i32 @personality(...)

define internal i32 @callee(i32 %p) {
  ret i32 %p
}

define i32 @caller(ptr %q) personality ptr @personality {
  %1 = load i32, ptr %q, align 4
  %v = invoke i32 @callee(i32 %1)
          to label %done unwind label %caught

done:                                             ; preds = %0
  ret i32 %v

caught:                                           ; preds = %0
  %e = landingpad { ptr, i32 }
          cleanup
  ret i32 0
}
