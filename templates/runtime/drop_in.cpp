#include "heddle_drop_in.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <list>
#include <thread>
#include <utility>

#include "availability.h"
#include "device_copy.h"
#include "float_mode.h"
#include "host_code.h"
#include "residence.h"
#include "saved_cells.h"
#include "slow_runs.h"
#include "statistics.h"
#include "timing.h"
#include "watch.h"

namespace heddle_runtime {
namespace {

// Possible cells that lie further apart come of indices that the C does not use.
constexpr size_t widest_possible_hull = size_t{16} << 30;

// A hull with more bytes that cannot be read is not worth a buffer.
constexpr size_t most_bytes_in_holes = size_t{256} << 20;

// No array lies beyond this, so hulls can be rounded to pages without wrapping.
constexpr uintptr_t highest_address = UINTPTR_MAX / 2;

// Copying so many bytes between two rows costs less than a transfer for each.
constexpr size_t widest_gap_between_rows = size_t{32} << 10;

// A launcher clears its thread's last error, which the program may yet ask for. So where there is
// one, another thread launches.
template <typename Work>
void keeping_last_error(const Work& work) {
  if (cudaPeekAtLastError() == cudaSuccess) return work();
  int device = 0;
  static_cast<void>(cudaGetDevice(&device));
  static_cast<void>(cudaStreamSynchronize(nullptr));  // Each thread may have a default stream.
  std::thread([&] {
    static_cast<void>(cudaSetDevice(device));
    work();
  }).join();
}

}  // namespace

struct Region::State {
  static inline thread_local State* launching = nullptr;

  State(const char* its_place, const char* entry) : place(its_place), stopwatch(entry) {}

  int host_errno = errno;
  const char* place;
  Stopwatch stopwatch;
  std::vector<Hull> watched;
  std::list<Array> arrays;
  Rows rows;
  std::vector<std::pair<const void*, int64_t>> tables;  // With their cells.
  std::vector<DeviceCopy> copies;
  CarefulReader reader;
  SavedCells saved;
  bool may_be_undone = false;
  bool is_first_attempt = true;
  bool has_second_attempt = false;
  const char* reason_for_host = nullptr;
  bool requires_parallel = false;
  unsigned long long serial_runs = 0;
  std::vector<std::pair<SlowPath, int*>> marked_paths;

  void note_host_run(const char* reason) const {
    trace(heddle_slow_runs::on_host);
    count_serial_runs(running_function, 1);
    heddle_slow_runs::SlowRun{running_function, place, heddle_slow_runs::on_host, reason}
        .warn_once();
  }

  // The kernels have ended.
  void read_marks() {
    for (const auto& [path, cell] : marked_paths) {
      int times = 0;
      require(cudaMemcpy(&times, cell, sizeof times, cudaMemcpyDeviceToHost), "cudaMemcpy");
      require(cudaFree(cell), "cudaFree");
      if (times > 0) path.take(times);
    }
  }

  Array* find(uintptr_t base) {
    const auto found = std::find_if(arrays.begin(), arrays.end(),
                                    [&](const Array& array) { return array.base == base; });
    return found == arrays.end() ? nullptr : &*found;
  }

  Array& array_at(const void* base) {
    Array* known = find(as_address(base));
    return known != nullptr ? *known : arrays.emplace_back(as_address(base));
  }

  // The array or row that holds a cell, and the cell's address.
  std::pair<Array*, uintptr_t> locate(const void* base, int64_t index, size_t cell_bytes) {
    uintptr_t offset = static_cast<uintptr_t>(index) * cell_bytes;
    Array* row = rows.find(as_address(base), offset);
    Array* array = row != nullptr ? row : &array_at(base);
    return {array, array->base + offset};
  }

  std::vector<Array*> arrays_and_rows() {
    std::vector<Array*> all;
    for (Array& array : arrays) all.push_back(&array);
    for (Array& row : rows.arrays) {
      if (!row.whole().empty()) all.push_back(&row);
    }
    return all;
  }

  // Writes to other fields of `structs`, beside `field`, do not count.
  bool is_written(const Hull& hull, const Array* structs = nullptr,
                  const View* field = nullptr) const {
    for (const Array& array : arrays) {
      for (const View& view : array.views) {
        const bool is_other_field =
            &array == structs && &view != field && view.is_field && field->is_field;
        if (!is_other_field && view.written.overlaps(hull)) return true;
      }
    }
    return rows.is_written(hull);
  }

  // Looks for pages that cannot be read, and cuts the possible hull down to memory that exists.
  void survey(Array& array) {
    const Hull whole = array.whole();
    if (whole.empty() || array.place(reader) != Place::Host) return;
    if ((array.possible.empty() && whole.bytes() <= page_bytes) || reader.is_readable(whole))
      return;
    array.has_holes = !reader.is_readable(array.certain);
    Hull kept = array.certain;
    size_t readable_bytes = 0;
    const auto parts = readable_mappings(whole);
    for (const Hull& part : parts.value_or(std::vector<Hull>())) {
      kept.widen(part);
      readable_bytes += part.bytes();
    }
    if (!parts || kept.bytes() - readable_bytes > most_bytes_in_holes)
      reason_for_host = "the cells that it touches lie far apart, with no memory between them";
    const auto cut = [&](Hull& hull) { hull = hull.overlaps(kept) ? hull.within(kept) : Hull(); };
    cut(array.possible);
    for (View& view : array.views) cut(view.written);
  }

  void leave_to_host() {
    if (requires_parallel) {
      heddle_slow_runs::SlowRun{running_function, place, heddle_slow_runs::on_host, reason_for_host}
          .refuse();
    }
    bool has_managed = false;
    for (Array* array : arrays_and_rows()) {
      const Place home = array->place(reader);
      if (home == Place::Device) {
        stop(std::string(reason_for_host) + ", and the host cannot run it on device memory");
      }
      has_managed |= home == Place::Managed;
    }
    if (has_managed) require(cudaStreamSynchronize(nullptr), "an earlier kernel");
    note_host_run(reason_for_host);
  }

  // After a failed check. Nothing is then copied back.
  void undo() {
    trace("fails a check, and runs again on the host");
    saved.restore();
    for (Array* array : arrays_and_rows()) {
      if (array->place(reader) == Place::Device)
        stop("one of its checks failed, and the host cannot run it on device memory");
      array->views.clear();
    }
  }

  // Overlapping hulls share a buffer, as do rows that lie close together.
  void upload(std::vector<Array*> touched) {
    std::sort(touched.begin(), touched.end(),
              [](const Array* a, const Array* b) { return a->whole().begin < b->whole().begin; });
    for (auto first = touched.begin(); first != touched.end();) {
      Hull shared = (*first)->whole();
      auto last = first + 1;
      for (bool has_rows = (*first)->is_row; last != touched.end(); ++last) {
        has_rows |= (*last)->is_row;
        if ((*last)->whole().begin >= shared.end + (has_rows ? widest_gap_between_rows : 0)) break;
        shared.widen((*last)->whole());
      }
      copies.emplace_back(shared, std::vector<Array*>(first, last));
      first = last;
    }
    const std::vector<Relocation> relocations = rows.relocations();
    for (DeviceCopy& copy : copies) copy.fill(relocations, reader);
  }

  // An array with no cells still needs an address on the device.
  void place_untouched(Array& array) {
    if (array.place(reader) != Place::Host) return;
    copies.emplace_back(Hull{array.base, array.base}, std::vector<Array*>{&array});
  }
};

Registration::Registration(const char* function) {
  note_kernels_registered();
  register_function(function);
}

TimedRegion::TimedRegion(const char* entry, const char* function, const char* place,
                         void (*allocate_once)()) {
  if (timings().regions.empty()) {
    // Otherwise a kernel's first launch would also load it.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    std::atexit(report_times);
  }
  timings().regions.push_back({entry, function, place, allocate_once});
}

void Guard::fail() const { heddle_slow_runs::failed_guard = otherwise; }

void SlowPath::take(int times) const {
  const heddle_slow_runs::SlowRun run{running_function, place, heddle_slow_runs::on_one_thread,
                                      why};
  trace(std::string("takes its slow path, since ") + run.reason());
  count_serial_runs(running_function, times);
  Region::State::launching->serial_runs += times;
  run.warn_once();
}

void SlowPath::refuse() const {
  heddle_slow_runs::SlowRun{running_function, place, heddle_slow_runs::on_one_thread, why}.refuse();
}

int* SlowPath::marks() const {
  auto& known = Region::State::launching->marked_paths;
  for (const auto& [path, cell] : known) {
    if (std::strcmp(path.place, place) == 0) return cell;
  }
  void* cell = nullptr;
  require(cudaMalloc(&cell, sizeof(int)), "cudaMalloc");
  const int none = 0;
  require(cudaMemcpy(cell, &none, sizeof none, cudaMemcpyHostToDevice), "cudaMemcpy");
  const SlowPath path{place, why != nullptr ? why : heddle_slow_runs::failed_guard};
  return known.emplace_back(path, static_cast<int*>(cell)).second;
}

// Without concurrent access, a thread faults on managed memory whenever any kernel runs.
bool can_manage_heap() {
  if (reason_against_device() != nullptr) return false;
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

Region::Region(const char* function, const char* place, const char* entry)
    : state_(new State(place, entry)) {
  running_function = function;
  count_call(function);
}

Region::~Region() {
  const int host_errno = state_->host_errno;
  size_t copied_bytes = 0;
  for (const DeviceCopy& copy : state_->copies) copied_bytes += copy.copied_bytes();
  state_->stopwatch.finish(copied_bytes, state_->serial_runs);
  delete state_;
  errno = host_errno;
}

void Region::computes_floats() {
  if (heddle_floats::has_default_mode()) return;
  state_->reason_for_host = "the program has changed how floats round, flush or trap";
}

void Region::requires_parallel() { state_->requires_parallel = true; }

void Region::may_be_undone() { state_->may_be_undone = true; }

bool Region::start_device() {
  const char* reason = reason_against_device();
  if (reason != nullptr) {
    state_->note_host_run(reason);
    return false;
  }
  state_->stopwatch.start();
  return true;
}

void Region::touch(Access access, bool is_certain, const void* base, int64_t index, CellType type,
                   void* value) {
  if (base == nullptr) {
    // The C cannot touch a null array, so such a footprint claims more than the truth.
    if (is_certain) throw UnknownHulls{};
    return;
  }
  for (const auto& [table, cells] : state_->tables) {
    if (base != table) continue;
    if (access == Access::Peek && index >= 0 && index < cells)
      std::memcpy(value, static_cast<const char*>(table) + index * type.bytes, type.bytes);
    return;
  }
  const auto [found, address] = state_->locate(base, index, type.bytes);
  Array& array = *found;
  if (array.base == 0) return touch(access, is_certain, nullptr, index, type, value);
  state_->rows.has_writes |= array.is_row && access == Access::Write;
  if (address > highest_address && !is_certain) throw UnknownHulls{};
  const Hull cell{address, address + type.bytes};
  (is_certain ? array.certain : array.possible).widen(cell);
  if (array.possible.bytes() > widest_possible_hull) throw UnknownHulls{};
  if (access == Access::Write) array.view(type).written.widen(cell);
  if (access == Access::Peek) {
    View& view = array.view(type);
    if (state_->is_written(cell, &array, &view)) throw UnknownHulls{};
    view.peeked.widen(cell);
    // An earlier peek may prove to be of a written row, and this cell then need not exist.
    const bool exists = is_certain && !state_->rows.has_writes;
    array.fetch(static_cast<char*>(value), cell, exists, state_->reader);
  }
}

void Region::overwrite(const void* base, int64_t first, int64_t last, CellType type) {
  if (first > last) return;
  touch(Access::Write, true, base, first, type, nullptr);
  touch(Access::Write, true, base, last, type, nullptr);
}

Extremes Region::extremes(const void* base, int64_t first, int64_t last, CellType type,
                          bool is_signed) {
  if (first > last) return {0, 0};
  Extremes found = {INT64_MAX, INT64_MIN};
  const size_t spare_bits = 64 - 8 * type.bytes;
  for (int64_t at = first; at <= last; ++at) {
    uint64_t bits = 0;
    touch(Access::Peek, true, base, at, type, &bits);
    const int64_t value = is_signed ? static_cast<int64_t>(bits << spare_bits) >> spare_bits
                                    : static_cast<int64_t>(bits);
    found = {std::min(found.least, value), std::max(found.greatest, value)};
  }
  return found;
}

int64_t Region::reach_row(const uint64_t* table, int64_t index, int words, bool is_certain) {
  uint64_t pointer = 0;
  touch(Access::Peek, is_certain, table, index, cell_type(table), &pointer);
  if (table == nullptr) return 0;
  const auto [array, slot] = state_->locate(table, index, sizeof pointer);
  return state_->rows.add(as_address(table), *array, slot, pointer, words, is_certain);
}

void Region::mark_as_table(const void* base, int64_t cells) {
  state_->tables.emplace_back(base, cells);
}

bool Region::are_on_device(const void* const* pointers, size_t count) {
  bool all = true;
  bool needs_saving = state_->may_be_undone;
  for (size_t at = 0; at < count; ++at) {
    if (pointers[at] == nullptr) continue;
    const uintptr_t base = state_->array_at(pointers[at]).base;
    const Place place = place_of(base);
    all = all && place != Place::Host;
    needs_saving = needs_saving && place != Place::Device;
  }
  if (state_->reason_for_host != nullptr) throw UnknownHulls{};  // They are of no use.
  return all && !needs_saving &&
         std::all_of(state_->watched.begin(), state_->watched.end(),
                     [](const Hull& hull) { return place_of(hull.begin) == Place::Host; });
}

void Region::mark_as_field(const void* base, CellType type) {
  if (base != nullptr) state_->array_at(base).view(type).is_field = true;
}

bool Region::is_first_attempt() {
  state_->has_second_attempt = true;
  return state_->is_first_attempt;
}

void Region::take_watched_values() {
  const size_t count = std::exchange(heddle_watching::watched.count, 0);
  for (size_t at = 0; at < count; ++at) {
    const auto& [address, bytes] = heddle_watching::watched.ranges[at];
    state_->watched.push_back({as_address(address), as_address(address) + bytes});
  }
}

bool Region::settle_hulls() {
  const std::vector<Array*> all = state_->arrays_and_rows();
  for (Array* array : all) state_->survey(*array);
  state_->rows.sort_writes();
  for (const Array* array : all) {
    for (const View& view : array->views) {
      if (state_->is_written(view.peeked, array, &view)) return false;
    }
  }
  if (const char* reason = state_->rows.obstacle(all, state_->reader))
    state_->reason_for_host = reason;
  return true;
}

bool Region::start_again() {
  if (!state_->has_second_attempt) return false;
  state_->is_first_attempt = false;
  state_->arrays.clear();
  state_->rows = Rows();
  return true;
}

bool Region::copy_in(bool hulls_are_known) {
  const auto is_written = [&](const Hull& hull) { return state_->is_written(hull); };
  const char*& reason = state_->reason_for_host;
  if (reason == nullptr && !hulls_are_known)
    reason = "the cells that it touches cannot be known before it runs";
  if (reason == nullptr && std::any_of(state_->watched.begin(), state_->watched.end(), is_written))
    reason = "it may write over a variable or field that it also reads";
  if (reason != nullptr) {
    state_->leave_to_host();
    return false;
  }
  trace("runs on the device");
  std::vector<Array*> touched;
  for (Array* it : state_->arrays_and_rows()) {
    Array& array = *it;
    if (array.place(state_->reader) != Place::Host) {
      if (!array.is_row) trace("uses an array where it lies, in device or managed memory");
      if (state_->may_be_undone && array.place(state_->reader) == Place::Managed)
        state_->saved.save(array);
    } else if (array.whole().empty()) {
      state_->place_untouched(array);
    } else {
      touched.push_back(&array);
    }
  }
  state_->upload(std::move(touched));
  state_->stopwatch.start_kernels();
  return true;
}

void* Region::translate(const void* base) {
  if (base == nullptr) return nullptr;
  if (state_->find(as_address(base)) == nullptr) state_->place_untouched(state_->array_at(base));
  return as_pointer(as_address(base) + state_->array_at(base).to_device);
}

// Two arrays' pointers may be equal on the device by chance, and then both count.
bool Region::find_copy(const void* on_device, uintptr_t* begin, uintptr_t* end) {
  Hull all;
  for (const Array& array : State::launching->arrays) {
    if (array.base + array.to_device != as_address(on_device)) continue;
    if (array.to_device == 0) return false;
    const Hull hull = array.whole();
    if (!hull.empty()) all.widen({hull.begin + array.to_device, hull.end + array.to_device});
  }
  *begin = all.empty() ? 0 : all.begin;
  *end = all.empty() ? 0 : all.end;
  return true;
}

bool Region::run_kernels(cudaError_t (*launch)(const void*), const void* closure) {
  const char* const function = running_function;
  cudaError_t launched = cudaSuccess;
  cudaError_t ended = cudaSuccess;
  keeping_last_error([&] {
    running_function = function;
    charge_launches_to(function);
    State::launching = state_;
    launched = launch(closure);
    charge_launches_to(nullptr);
    ended = cudaStreamSynchronize(nullptr);
  });
  if (launched != cudaErrorAssert) require(launched, "the launch");
  require(ended, "a kernel");
  state_->stopwatch.end_kernels();
  State::launching = state_;
  state_->read_marks();
  if (launched == cudaErrorAssert) state_->undo();
  return launched == cudaSuccess;
}

void Region::copy_out() {
  for (DeviceCopy& copy : state_->copies) copy.copy_back_and_free();
}

}  // namespace heddle_runtime
