# Builds divisions.so in the current folder, for clang -fpass-plugin and llc -load.
LLVM ?= 22
WHYOPT ?= whyopt
VPATH := $(dir $(lastword $(MAKEFILE_LIST)))

divisions.so: Divisions.cpp Remarks.h
	clang++-$(LLVM) -std=c++17 -Wall -Werror -fno-rtti -fno-exceptions -fPIC -shared \
	  -I. -isystem "$$(llvm-config-$(LLVM) --includedir)" $< -o $@

Remarks.h: remarks.td
	$(WHYOPT) catalog gen $< --lang cpp -o $@
