#include "heddle_drop_in.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "statistics.h"

namespace heddle_runtime {
namespace {

// What cudaMalloc guarantees. Keeping addresses modulo this keeps every alignment a kernel can use.
constexpr uintptr_t kept_alignment = 256;

// Addresses are integers here, because a base pointer may lie outside its hull.
void* as_pointer(uintptr_t address) { return reinterpret_cast<void*>(address); }
uintptr_t as_address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

struct Hull {
  uintptr_t begin = UINTPTR_MAX;
  uintptr_t end = 0;

  bool empty() const { return begin >= end; }
  size_t bytes() const { return end - begin; }
  bool overlaps(const Hull& other) const { return begin < other.end && other.begin < end; }
  void widen(const Hull& other) {
    begin = std::min(begin, other.begin);
    end = std::max(end, other.end);
  }
};

struct Array {
  uintptr_t base = 0;
  Hull touched;
  Hull written;
  Hull peeked;
  uintptr_t to_device = 0;  // Added to a host address, modulo 2^64.
};

}  // namespace

struct Region::State {
  const char* function;
  FunctionCounts& counts;
  int host_errno = errno;
  std::vector<Array> arrays;
  std::vector<void*> allocations;

  Array* find(uintptr_t base) {
    const auto found = std::find_if(arrays.begin(), arrays.end(),
                                    [&](const Array& array) { return array.base == base; });
    return found == arrays.end() ? nullptr : &*found;
  }

  Array& add(uintptr_t base) {
    arrays.emplace_back().base = base;
    return arrays.back();
  }

  bool is_written(const Hull& hull) const {
    return std::any_of(arrays.begin(), arrays.end(),
                       [&](const Array& array) { return array.written.overlaps(hull); });
  }

  void require(cudaError_t status, const char* step) const {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "heddle: error: in '%s', %s failed: %s\n", function, step,
                 cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
  }

  // Returns the distance from the hull to its copy.
  uintptr_t upload(const Hull& hull) {
    const size_t shift = hull.begin % kept_alignment;
    void* allocation = nullptr;
    require(cudaMalloc(&allocation, std::max<size_t>(shift + hull.bytes(), 1)), "cudaMalloc");
    allocations.push_back(allocation);
    void* copy = static_cast<char*>(allocation) + shift;
#ifdef HEDDLE_EMULATOR
    heddle_emulator::narrow_allocation(copy, hull.bytes());
#endif
    if (!hull.empty()) {
      require(cudaMemcpy(copy, as_pointer(hull.begin), hull.bytes(), cudaMemcpyHostToDevice),
              "the copy to the device");
    }
    return as_address(copy) - hull.begin;
  }
};

Registration::Registration(const char* function) { counts_of(function); }

Region::Region(const char* function) : state_(new State{function, counts_of(function)}) {
  count_call(state_->counts);
}

Region::~Region() {
  const int host_errno = state_->host_errno;
  delete state_;
  errno = host_errno;
}

const void* Region::touch(Access access, const void* base, int64_t index, size_t cell_bytes) {
  // The C cannot touch a null array, so such a footprint claims more than the truth.
  if (base == nullptr) throw UnknownHulls{};
  Array* known = state_->find(as_address(base));
  Array& array = known != nullptr ? *known : state_->add(as_address(base));

  const uintptr_t address = array.base + static_cast<uintptr_t>(index) * cell_bytes;
  const Hull cell{address, address + cell_bytes};
  array.touched.widen(cell);
  if (access == Access::Write) array.written.widen(cell);
  if (access == Access::Peek) {
    if (state_->is_written(cell)) throw UnknownHulls{};
    array.peeked.widen(cell);
  }
  return as_pointer(address);
}

bool Region::hulls_are_known() const {
  return std::none_of(state_->arrays.begin(), state_->arrays.end(),
                      [&](const Array& array) { return state_->is_written(array.peeked); });
}

int Region::leave_to_host() {
  if (first_time_on_host(state_->counts)) {
    std::fprintf(stderr,
                 "heddle: warning: '%s' runs on the host: the cells that it touches cannot be "
                 "known before it runs\n",
                 state_->function);
  }
  return 0;
}

void Region::copy_in() {
  std::vector<Array>& arrays = state_->arrays;
  std::sort(arrays.begin(), arrays.end(),
            [](const Array& a, const Array& b) { return a.touched.begin < b.touched.begin; });
  for (auto first = arrays.begin(); first != arrays.end();) {
    Hull shared = first->touched;
    auto last = first + 1;
    for (; last != arrays.end() && shared.overlaps(last->touched); ++last) {
      shared.widen(last->touched);
    }
    const uintptr_t to_device = state_->upload(shared);
    for (; first != last; ++first) first->to_device = to_device;
  }
  charge_launches_to(&state_->counts);
}

void* Region::translate(const void* base) {
  if (base == nullptr) return nullptr;
  const uintptr_t address = as_address(base);
  Array* array = state_->find(address);
  if (array == nullptr) {
    array = &state_->add(address);
    array->to_device = state_->upload({address, address});
  }
  return as_pointer(address + array->to_device);
}

void Region::copy_out(cudaError_t launched) {
  charge_launches_to(nullptr);
  state_->require(launched, "the launch");
  state_->require(cudaStreamSynchronize(nullptr), "a kernel");
  for (const Array& array : state_->arrays) {
    const Hull& hull = array.written;
    if (hull.empty()) continue;
    state_->require(cudaMemcpy(as_pointer(hull.begin), as_pointer(hull.begin + array.to_device),
                               hull.bytes(), cudaMemcpyDeviceToHost),
                    "the copy from the device");
  }
  for (void* allocation : state_->allocations) state_->require(cudaFree(allocation), "cudaFree");
}

}  // namespace heddle_runtime
