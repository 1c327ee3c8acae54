# make && build/cuda/rows        or, with no GPU:        make TARGET=cpu && build/cpu/rows
HEDDLE ?= heddle
TARGET ?= cuda
ARCH ?= sm_90
CPPFLAGS ?= -DCOLS=1001

LOOPS := center energy
OUT := build/$(TARGET)

ifeq ($(TARGET),cuda)
  EXT := cu
  GENFLAGS := --arch $(ARCH)
  COMPILER := nvcc -O3 -arch=$(ARCH)
else ifeq ($(TARGET),cpu)
  EXT := cpp
  COMPILER := $(CXX) -std=c++17 -O3 -fopenmp
else
  $(error TARGET is cuda or cpu)
endif

SOURCES := $(LOOPS:%=$(OUT)/%.$(EXT))
HEADERS := $(SOURCES:=.h)
STAMPS := $(LOOPS:%=$(OUT)/%.stamp)
OBJECTS := $(LOOPS:%=$(OUT)/%.o)

$(OUT)/rows: $(OUT)/main.o $(OBJECTS)
	$(COMPILER) $^ -o $@

$(OUT)/main.o: main.cpp rows.h $(HEADERS)
	$(COMPILER) $(CPPFLAGS) -DON_$(TARGET) -I$(OUT) -c $< -o $@

# An emitted file needs none of the loops' macros or headers. It changes when its helpers do.
$(OBJECTS): %.o: %.$(EXT)
	$(COMPILER) -c $< -o $@

# heddle leaves an unchanged file alone, so a stamp records that it has run.
$(STAMPS): $(OUT)/%.stamp: %.c Makefile
	@mkdir -p $(OUT)
	"$(HEDDLE)" gen $< -o $(OUT)/$*.$(EXT) --helpers $(OUT)/helpers.h $(GENFLAGS) \
	  --depfile $(OUT)/$*.d --depfile-target $@ -- $(CPPFLAGS)
	@touch $@
$(SOURCES): %.$(EXT): %.stamp ;
$(HEADERS): %.$(EXT).h: %.stamp ;

-include $(STAMPS:.stamp=.d)

.PHONY: clean
clean:
	rm -rf build
