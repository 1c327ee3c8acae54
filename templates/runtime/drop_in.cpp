#include "heddle_drop_in.h"

#include <cstdlib>
#include <cstring>
#include <string>

#include "announcements.h"
#include "call.h"

namespace heddle_runtime {
namespace {

void observe(const Copy& copy) {
  count_copy(copy.label.function, copy.bytes);
  time_copy(copy);
  if (!is_tracing()) return;
  const std::string array = *copy.label.array == '\0' ? "" : std::string(" of ") + copy.label.array;
  trace("copies " + std::to_string(copy.bytes) + " bytes" + array +
            (copy.is_upload ? " to the device" : " back"),
        copy.label.function);
}

// Most calls that are too small for the device go no further.
bool is_plainly_for_host(const Facts& facts) {
  const Offload setting = offload_setting();
  if (setting == Offload::Always || !facts.has_work || facts.requires_parallel) return false;
  if (setting == Offload::Auto && (facts.work.is_guessed || saving_of(facts.work) > 0))
    return false;
  return !holds_any() && !is_timing && !is_tracing() && !may_take_foreign_memory(facts);
}

}  // namespace

Registration::Registration(const char* function) {
  note_kernels_registered();
  register_function(function);
  static_cast<void>(offload_setting());
  if (is_tracing() || keeps_statistics()) copy_observer = observe;
}

TimedRegion::TimedRegion(const char* entry, const char* function, const char* place,
                         void (*allocate_once)()) {
  if (!std::exchange(is_timing, true)) {
    // Otherwise a kernel's first launch would also load it.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    std::atexit(report_times);
    copy_observer = observe;
  }
  timings().regions.push_back({entry, function, place, allocate_once});
}

void Guard::fail() const { heddle_slow_runs::failed_guard = otherwise; }

void SlowPath::take(int times) const { tell_slow_runs(Call::launching->mark_for(*this), times); }

void SlowPath::refuse() const {
  is_stopping = true;
  heddle_slow_runs::SlowRun{running_function, place, heddle_slow_runs::on_one_thread, why}.refuse();
}

int* SlowPath::marks() const { return Call::launching->cell_for(Call::launching->mark_for(*this)); }

// Without concurrent access, a thread faults on managed memory whenever any kernel runs.
bool can_manage_heap() {
  if (start_device() != nullptr) return false;
  int device = 0;
  int is_concurrent = 0;
  static_cast<void>(cudaGetDevice(&device));
  static_cast<void>(
      cudaDeviceGetAttribute(&is_concurrent, cudaDevAttrConcurrentManagedAccess, device));
  static std::atomic<bool> has_warned{false};
  if (is_concurrent == 0 && !has_warned.exchange(true)) {
    std::fputs(
        "heddle: warning: the heap stays on the host: the device has no concurrent access to "
        "managed memory\n",
        stderr);
  }
  return is_concurrent != 0;
}

int Region::run_closures(Closure footprint, Closure launch) {
  count_call(facts.function);
  bool is_done = false;
  if (is_plainly_for_host(facts)) {
    heddle_watching::watched.take();
  } else {
    const heddle_host::Busy busy;
    Call call(facts, footprint, launch);
    call_ = &call;
    is_done = call.run();
    call_ = nullptr;
  }
  is_done ? heddle_host::note_device_call() : heddle_host::note_host_call();
  return is_done ? 1 : 0;
}

void Region::touch(Access access, bool is_certain, const void* base, int64_t index, CellType type,
                   void* value) {
  CallHulls& hulls = *call_->hulls;
  if (const int64_t cells = hulls.cells_of_table(base); cells >= 0) {
    if (access == Access::Peek && index >= 0 && index < cells)
      std::memcpy(value, static_cast<const char*>(base) + index * type.bytes, type.bytes);
    return;
  }
  const auto [array, cell] = hulls.touch(access, is_certain, base, index, type);
  if (array == nullptr || access != Access::Peek) return;
  // An earlier peek may prove to be of a written row, and this cell then need not exist.
  array->fetch(static_cast<char*>(value), cell, is_certain && !hulls.rows.has_writes,
               call_->reader);
}

void Region::overwrite(const void* base, int64_t first, int64_t last, CellType type) {
  if (first > last) return;
  const auto [array, low] = call_->hulls->touch(Access::Write, true, base, first, type);
  const Hull high = call_->hulls->touch(Access::Write, true, base, last, type).second;
  // Two pointers may lead to one row.
  if (!array->is_row) array->overwritten.add({low.begin, high.end});
}

Extremes Region::extremes(const void* base, int64_t first, int64_t last, CellType type,
                          bool is_signed) {
  CallHulls& hulls = *call_->hulls;
  const int64_t cells = hulls.cells_of_table(base);
  if (cells >= 0) first = std::max<int64_t>(first, 0), last = std::min(last, cells - 1);
  if (first > last) return {0, 0};
  Scan scan = {{}, type.bytes, is_signed};
  if (cells >= 0) {
    scan.add(static_cast<const char*>(base) + first * type.bytes, (last - first + 1) * type.bytes);
    return scan.extremes;
  }
  const auto [array, low] = hulls.touch(Access::Peek, true, base, first, type);
  scan.hull = {low.begin, hulls.touch(Access::Peek, true, base, last, type).second.end};
  if (scan.hull.empty() || hulls.is_written(scan.hull, array, &array->view(type)))
    throw UnknownHulls{};
  const Place place = array->place(call_->reader);
  if (place == Place::Host && !array->can_read(scan.hull, call_->reader)) throw UnknownHulls{};
  return call_->scans().extremes_of(scan, place);
}

int64_t Region::reach_row(const uint64_t* table, int64_t index, int words, bool is_certain) {
  uint64_t pointer = 0;
  touch(Access::Peek, is_certain, table, index, cell_type(table), &pointer);
  if (table == nullptr) return 0;
  const auto [array, slot] = call_->hulls->locate(table, index, sizeof pointer);
  return call_->hulls->rows.add(as_address(table), *array, slot, pointer, words, is_certain);
}

void Region::mark_as_table(const void* base, int64_t cells) {
  call_->hulls->tables.emplace_back(base, cells);
}

bool Region::are_on_device(const void* const* pointers, size_t count) {
  return call_->are_on_device(pointers, count);
}

void Region::mark_as_field(const void* base, CellType type) {
  if (base != nullptr) call_->hulls->array_at(base).view(type).is_field = true;
}

bool Region::is_first_attempt() {
  call_->has_second_attempt = true;
  return call_->is_first_attempt;
}

void* Region::translate(const void* base) { return call_->translate(base); }

bool Region::find_copy(const void* on_device, uintptr_t* begin, uintptr_t* end) {
  const std::optional<Hull> copy = Call::launching->copy_behind(on_device);
  *begin = !copy || copy->empty() ? 0 : copy->begin;
  *end = !copy || copy->empty() ? 0 : copy->end;
  return copy.has_value();
}

}  // namespace heddle_runtime
