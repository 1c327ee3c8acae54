# Builds ./check in the current folder: make -f tests/device/Makefile HEDDLE=build/heddle
HEDDLE ?= heddle
ARCH ?= sm_90
VPATH := $(dir $(lastword $(MAKEFILE_LIST)))

check: check.cpp loops.o kernels.cu
	nvcc -std=c++17 -arch=$(ARCH) -I. $^ -o $@

loops.o: loops.c
	$(CC) -O3 -c $< -o $@

kernels.cu: loops.c
	"$(HEDDLE)" gen $< -o $@ --arch $(ARCH)
