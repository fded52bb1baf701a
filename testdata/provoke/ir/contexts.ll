; RUN22: opt -passes=ctx-instr-gen,assign-guid,ctx-instr-lower -profile-context-root=root
define void @root() {
  call void @leaf()
  call void @uncounted()
  ret void
}

define void @leaf() {
  ret void
}

define void @uncounted() noprofile {
  ret void
}
