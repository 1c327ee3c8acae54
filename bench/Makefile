# Builds the benchmark in a folder that bench/generate has filled. Needs nvcc, with cuBLAS.
NVCC ?= nvcc
ARCH ?= sm_90
NVCCFLAGS ?= -O3 -lineinfo

toolkit := $(dir $(realpath $(shell command -v $(NVCC))))..
# The binary also finds cuBLAS where another machine is likely to keep it.
libraries := $(toolkit)/lib64:$(toolkit)/lib:/usr/local/cuda/lib64:/usr/local/cuda/lib
out := objects/$(ARCH)
sources := $(wildcard *.cu *.c harness/*.cu harness/*.cpp)
headers := $(wildcard *.cu.h harness/*.h)

.PHONY: bench run small
bench: $(out)/bench
	cp -f $< $@

run: bench
	./bench $(ROWS)

small: bench
	$(UNDER) ./bench --small $(ROWS)

$(out)/bench: $(sources:%=$(out)/%.o)
	$(NVCC) -arch=$(ARCH) $^ -lcublas -Xlinker -rpath=$(libraries) -o $@

$(out)/%.cu.o: %.cu helpers.cuh | $(out)/harness
	$(NVCC) -arch=$(ARCH) $(NVCCFLAGS) -c $< -o $@

$(out)/%.c.o: %.c | $(out)/harness
	$(NVCC) -O3 -Xcompiler -ffp-contract=off -c $< -o $@

$(out)/%.cpp.o: %.cpp $(headers) | $(out)/harness
	$(NVCC) -O2 -std=c++17 -I. -c $< -o $@

$(out)/harness/kernels.cu.o: $(headers)

$(out)/harness:
	mkdir -p $@
