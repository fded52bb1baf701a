; RUN: opt -passes=constraint-elimination -constraint-elimination-dump-reproducers
define i1 @implied(i32 %a, i32 %b) {
  %below = icmp ult i32 %a, %b
  br i1 %below, label %yes, label %no
yes:
  %notAbove = icmp ule i32 %a, %b
  ret i1 %notAbove
no:
  ret i1 false
}
