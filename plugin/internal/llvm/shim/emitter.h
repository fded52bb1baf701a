// Rides in the assembly printer: puts labels where Go asks for them, and writes the section.
#pragma once

#include "stamps.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/CodeGen/DebugHandlerBase.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCSectionWasm.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSymbolELF.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include <map>

namespace whyopt {

class Emitter final : public AsmPrinterHandler {
  AsmPrinter &Printer;
  WhySession *Session = nullptr;
  Stamps Stamped;

  // The labels of each run of code. The first is local: a weak function's own symbol may resolve to
  // another definition.
  std::vector<std::vector<MCSymbol *>> Plans;

  // The current function. Position 0 is its start; 2k+1 is before instruction k and 2k+2 after it.
  const Function *Started = nullptr;
  std::vector<const MachineInstr *> Code;
  std::vector<std::pair<uint32_t, MCSymbol *>> Labels;
  std::multimap<uint32_t, std::string> Comments;
  size_t NextInstruction = 0, NextLabel = 0;
  bool InInstruction = false;

  void emitLabelsAt(uint32_t Position) {
    for (; NextLabel < Labels.size() && Labels[NextLabel].first == Position; ++NextLabel)
      Printer.OutStreamer->emitLabel(Labels[NextLabel].second);
  }

  // The format is little-endian.
  bool hasSections() const {
    const Triple &T = Printer.TM.getTargetTriple();
    return (T.isOSBinFormatELF() && T.isLittleEndian() && !T.isNVPTX()) || T.isOSBinFormatWasm();
  }

  // A function's table is in its group, if it has one. Other tables outlive their code, as line
  // tables do: with SHF_LINK_ORDER, ld -r could not put them into one section with the records.
  MCSection *sectionFor(const MCSymbol *Code) const {
    MCContext &C = Printer.OutContext;
    if (Printer.TM.getTargetTriple().isOSBinFormatWasm())
      return C.getWasmSection(".custom_section..debug_whyopt", SectionKind::getMetadata());
    auto *Text = Code ? &static_cast<MCSectionELF &>(Code->getSection()) : nullptr;
    if (!Text || !Text->getGroup())
      return C.getELFSection(".debug_whyopt", ELF::SHT_PROGBITS, 0);
    return C.getELFSection(".debug_whyopt", ELF::SHT_PROGBITS, ELF::SHF_GROUP, 0,
                           Text->getGroup()->getName(), Text->isComdat());
  }

public:
  explicit Emitter(AsmPrinter &P) : Printer(P) {}

  // This runs before any pass of the code generator.
  void beginModule(Module *M) override {
    if (!(Session = WhySession::open(*M, 0, false)))
      return;
    Session->Emitter = this;
    // A pass manager may run again, on another module.
    Stamped = {};
    Plans.clear();
    Started = nullptr;
    Session->reached(WhyCodegenStart);
    for (Function &F : *M) {
      Stamped.apply(F, Session->Instructions);
      if (MachineFunction *Parsed = Printer.MMI ? Printer.MMI->getMachineFunction(F) : nullptr)
        Stamped.applyToSelected(*Parsed);
    }
    Session->Instructions.forget();
  }

  void startFunction() {
    Started = &Printer.MF->getFunction();
    Code.clear();
    Labels.clear();
    Comments.clear();
    NextInstruction = NextLabel = 0;
    if (!Session)
      return;
    WhyMachineFunction D = Stamped.collect(*Printer.MF, Code);
    whyoptGenerated(Session->Observer, &D);
    emitLabelsAt(0);
  }

  void startInstruction(const MachineInstr *I) {
    if (Started != &Printer.MF->getFunction()) // SPIR-V's printer announces no function
      startFunction();
    InInstruction = NextInstruction < Code.size() && Code[NextInstruction] == I;
    if (!InInstruction)
      return;
    emitLabelsAt(2 * NextInstruction + 1);
    for (auto &[_, Text] : make_range(Comments.equal_range(NextInstruction)))
      Printer.OutStreamer->emitRawComment(Text);
  }

  void finishInstruction() {
    if (std::exchange(InInstruction, false))
      emitLabelsAt(2 * NextInstruction++ + 2);
  }

  WhyTarget target() const {
    const Triple &T = Printer.TM.getTargetTriple();
    return {describe(Printer.TM.Options.ObjectFilenameForDebug), T.isNVPTX() || T.isSPIRV(),
            Printer.isVerbose()};
  }

  void plan(ArrayRef<uint32_t> Positions) {
    auto &Plan = Plans.emplace_back();
    if (!hasSections())
      return;
    for (uint32_t Position : Positions) {
      Plan.push_back(Printer.OutContext.createTempSymbol("why"));
      Labels.push_back({Position, Plan.back()});
    }
  }

  void comment(uint32_t Instruction, StringRef Text) { Comments.emplace(Instruction, Text); }

  void emitChunks(StringRef Data) {
    if (!hasSections())
      return;
    MCStreamer &Out = *Printer.OutStreamer;
    Out.pushSection();
    Out.switchSection(sectionFor(nullptr));
    Out.emitBytes(Data);
    Out.popSection();
  }

  void emitCode(size_t Number, StringRef Frame, StringRef Head) {
    ArrayRef<MCSymbol *> Plan = Plans[Number];
    if (Plan.empty() || !all_of(Plan, [&](MCSymbol *Label) {
          return Label->isInSection() && &Label->getSection() == &Plan[0]->getSection();
        }))
      return;
    MCStreamer &Out = *Printer.OutStreamer;
    MCSymbol *Start = Printer.createTempSymbol("why"), *End = Printer.createTempSymbol("why");
    unsigned AddressSize = Printer.MAI->getCodePointerSize();
    Out.pushSection();
    Out.switchSection(sectionFor(Plan[0]));
    Out.emitBytes(Frame);
    Out.emitAbsoluteSymbolDiff(End, Start, 4);
    Out.emitLabel(Start);
    Out.emitBytes(Head);
    Out.emitInt8(AddressSize);
    Out.emitSymbolValue(Plan[0], AddressSize);
    for (size_t I = 1; I < Plan.size(); ++I)
      Out.emitAbsoluteSymbolDiffAsULEB128(Plan[I], Plan[I - 1]);
    Out.emitLabel(End);
    Out.popSection();
  }

  void endModule() override {
    if (!Session)
      return;
    Session->reached(WhyCodegenEnd);
    std::exchange(Session, nullptr)->close();
  }

  void endFunction(const MachineFunction *) override {}
#if LLVM_VERSION_MAJOR == 18
  void setSymbolSize(const MCSymbol *, uint64_t) override {}
#endif
#if LLVM_VERSION_MAJOR != 19
  void beginFunction(const MachineFunction *) override { startFunction(); }
  void beginInstruction(const MachineInstr *I) override { startInstruction(I); }
  void endInstruction() override { finishInstruction(); }
#else
  void beginFunction(const MachineFunction *) override {}
#endif
};

#if LLVM_VERSION_MAJOR == 19
// LLVM 19 tells only debug handlers of instructions, and runs them first. One without a printer
// does none of the base class's work, and sees every function as having no debug info.
class InstructionRelay final : public DebugHandlerBase {
  Emitter &To;
  void beginFunctionImpl(const MachineFunction *) override {}
  void endFunctionImpl(const MachineFunction *) override {}
  void skippedNonDebugFunction() override { To.startFunction(); }

public:
  InstructionRelay(AsmPrinter *P, Emitter &To) : DebugHandlerBase(P), To(To) { Asm = nullptr; }
  void beginModule(Module *) override {}
  void endModule() override {}
  void beginInstruction(const MachineInstr *I) override { To.startInstruction(I); }
  void endInstruction() override { To.finishInstruction(); }
};
#endif

// No pass plugin is told of code generation, so each target's printer factory is wrapped.
inline void wrapPrinters() {
  static auto *Originals = new std::map<const Target *, Target>;
  auto Make = [](TargetMachine &TM, std::unique_ptr<MCStreamer> &&Out) {
    AsmPrinter *Printer = Originals->at(&TM.getTarget()).createAsmPrinter(TM, std::move(Out));
    if (!Printer)
      return Printer;
    auto Handler = std::make_unique<Emitter>(*Printer);
#if LLVM_VERSION_MAJOR == 19
    Printer->addDebugHandler(std::make_unique<InstructionRelay>(Printer, *Handler));
#endif
#if LLVM_VERSION_MAJOR == 18
    Printer->addAsmPrinterHandler({std::move(Handler), "whyopt", "whyopt", "whyopt", "whyopt"});
#else
    Printer->addAsmPrinterHandler(std::move(Handler));
#endif
    return Printer;
  };
  for (const Target &T : TargetRegistry::targets()) {
    Originals->emplace(&T, T);
    TargetRegistry::RegisterAsmPrinter(const_cast<Target &>(T), Make);
  }
}

} // namespace whyopt
