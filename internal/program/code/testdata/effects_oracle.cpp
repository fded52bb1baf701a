// For each line of hexadecimal bytes, prints what LLVM knows of that instruction:
// NAME|WRITTEN REGISTERS|READ REGISTERS|l if it may load, s if it may store.
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include <cstdio>
#include <fstream>

using namespace llvm;

int main(int, char **argv) {
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllDisassemblers();
  Triple triple(argv[1]);
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  const MCRegisterInfo *registers = target->createMCRegInfo(triple);
  const MCInstrInfo *instructions = target->createMCInstrInfo();
  const MCSubtargetInfo *subtarget = target->createMCSubtargetInfo(triple, "", triple.isX86() ? "" : "+all");
  MCContext context(triple, target->createMCAsmInfo(*registers, triple, MCTargetOptions()), registers, subtarget);
  const MCDisassembler *disassembler = target->createMCDisassembler(*subtarget, context);

  std::ifstream input(argv[2]);
  for (std::string line; std::getline(input, line);) {
    std::vector<uint8_t> bytes;
    for (size_t i = 0; i < line.size(); i += 2)
      bytes.push_back(std::stoi(line.substr(i, 2), nullptr, 16));
    MCInst in;
    uint64_t size;
    if (disassembler->getInstruction(in, size, bytes, 0, nulls()) == MCDisassembler::Fail || size != bytes.size()) {
      std::puts("|||");
      continue;
    }
    const MCInstrDesc &description = instructions->get(in.getOpcode());
    std::string written, read;
    auto add = [&](std::string &list, MCRegister r) { list = list + " " + (r ? registers->getName(r) : ""); };
    for (unsigned i = 0; i < in.getNumOperands(); i++)
      if (in.getOperand(i).isReg())
        add(i < description.getNumDefs() ? written : read, in.getOperand(i).getReg());
    for (MCRegister r : description.implicit_defs())
      add(written, r);
    for (MCRegister r : description.implicit_uses())
      add(read, r);
    std::printf("%s|%s|%s|%s%s\n", instructions->getName(in.getOpcode()).data(), written.c_str(), read.c_str(),
                description.mayLoad() ? "l" : "", description.mayStore() ? "s" : "");
  }
}
