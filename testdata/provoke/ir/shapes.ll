; Loops and calls that clang's own pipeline would have tidied up.
; RUN: opt -mtriple=x86_64 -passes=loop-vectorize 2>diagnostics
; RUN: opt -mtriple=x86_64 -passes=loop-distribute -enable-loop-distribute 2>diagnostics
; RUN: opt -passes='loop(loop-deletion)'
; RUN: opt -passes='hardware-loops<force-hardware-loops;hardware-loop-decrement=1;hardware-loop-counter-bitwidth=32>'
; RUN: opt -passes=inline
; RUN: opt -passes=always-inline
; RUN22: opt -passes=objc-arc
; RUN: opt -passes='loop-mssa(licm)'
define void @never(ptr %p, i64 %n) {
entry:
  br i1 false, label %before, label %exit
before:
  br label %loop
loop:
  %i = phi i64 [ 0, %before ], [ %next, %loop ]
  store i64 %i, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @once(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @wraps(ptr %p) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  store i8 1, ptr %at
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @topTested(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %exit
body:
  %at = getelementptr inbounds i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  br label %loop
exit:
  ret void
}

define void @computedGoto(ptr %target) {
entry:
  indirectbr ptr %target, [label %loop, label %exit]
loop:
  %to = load volatile ptr, ptr %target
  indirectbr ptr %to, [label %loop, label %exit]
exit:
  ret void
}

define void @untouchable(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

define i64 @disabled(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %usedAfter = mul i64 %i, %n
  store i64 %i, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !2
exit:
  ret i64 %usedAfter
}

define void @collected() alwaysinline gc "shadow-stack" {
  call void @external()
  ret void
}

define void @collectedOtherwise() gc "erlang" {
  call void @collected()
  ret void
}

define void @emptyPool() {
  %pool = call ptr @llvm.objc.autoreleasePoolPush()
  call void @llvm.objc.autoreleasePoolPop(ptr %pool)
  ret void
}

declare void @external()
declare ptr @llvm.objc.autoreleasePoolPush()
declare void @llvm.objc.autoreleasePoolPop(ptr)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.disable_nonforced"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.vectorize.enable", i1 false}
