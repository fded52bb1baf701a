# Builds jit in the current folder.
LLVM ?= 22
VPATH := $(dir $(lastword $(MAKEFILE_LIST)))

jit: jit.cpp
	clang++-$(LLVM) -std=c++17 -Wall -Werror -fno-rtti -isystem "$$(llvm-config-$(LLVM) --includedir)" $< \
	  $$(llvm-config-$(LLVM) --ldflags --libs) -o $@
