// The changes to IR that the C API cannot make.
#pragma once

#include "shim.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

LLVMValueRef whyopt_with_parameter_type(LLVMValueRef Handle, unsigned Index, LLVMTypeRef NewType) {
  using namespace llvm;
  Function *Old = unwrap<Function>(Handle);
  SmallVector<Type *> Types(Old->getFunctionType()->params());
  Types[Index] = unwrap(NewType);
  Function *New = Function::Create(FunctionType::get(Old->getReturnType(), Types, Old->isVarArg()),
                                   Old->getLinkage(), Old->getAddressSpace());
  Old->getParent()->getFunctionList().insert(Old->getIterator(), New);
  New->copyAttributesFrom(Old);
  New->setAttributes(Old->getAttributes().removeParamAttributes(Old->getContext(), Index));
  New->setComdat(Old->getComdat());
  New->copyMetadata(Old, 0);
  Old->clearMetadata();
  New->takeName(Old);
  New->splice(New->begin(), Old);
  for (auto [From, To] : zip(Old->args(), New->args())) {
    To.takeName(&From);
    if (From.getArgNo() != Index)
      From.replaceAllUsesWith(&To);
  }
  return wrap(New);
}

void whyopt_redirect_call(LLVMValueRef Handle, LLVMValueRef Callee, unsigned Index,
                          LLVMValueRef Argument) {
  using namespace llvm;
  CallBase *Call = unwrap<CallBase>(Handle);
  Call->setCalledFunction(unwrap<Function>(Callee));
  Call->setArgOperand(Index, unwrap(Argument));
  Call->setAttributes(Call->getAttributes().removeParamAttributes(Call->getContext(), Index));
}
