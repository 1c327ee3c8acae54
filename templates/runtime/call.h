// One call of a region that may run on the device: its hulls, where it runs, and its launch.
#pragma once

#include <cerrno>
#include <cmath>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "availability.h"
#include "float_mode.h"
#include "offload.h"
#include "remembered.h"
#include "saved_cells.h"
#include "slow_runs.h"
#include "statistics.h"
#include "timing.h"

namespace heddle_runtime {

// What a host thread keeps between calls, beside its mirrors.
struct Experience {
  struct OfEntry {
    History history;
    RememberedHulls hulls;
    unsigned replays = 0;    // Of a costly footprint, in a row.
    unsigned abandoned = 0;  // Footprints that took too long.
  };
  std::unordered_map<const char*, OfEntry> entries;
  RememberedScans scans;
  Ledger ledger;
};

inline Experience& experience() {
  thread_local Experience* own = nullptr;  // Without a destructor, it outlives the user's.
  if (own != nullptr) return *own;
  static const pthread_key_t key = [] {
    pthread_key_t created = {};
    if (pthread_key_create(&created, [](void*) { delete std::exchange(own, nullptr); }) != 0)
      stop("no key for a thread's data is left");
    return created;
  }();
  pthread_setspecific(key, own = new Experience);
  return *own;
}

// Device or managed memory. Only their hulls tell where rows lie, or an array whose base is outside
// it.
inline bool may_take_foreign_memory(const Facts& facts) {
  if (facts.has_rows) return has_foreign_memory();
  return std::any_of(facts.arrays, facts.arrays + facts.array_count, [](const Argument& it) {
    const uintptr_t base = as_address(it.pointer);
    if (base == 0 || is_own_memory(base)) return false;
    if (heddle_process::device_owner == 0) return has_foreign_memory();
    return heddle_process::was_started_by_others || ask_place(base) != Place::Host;
  });
}

inline void tell_slow_runs(const Mark& mark, int times) {
  const heddle_slow_runs::SlowRun run{mark.label.function, mark.place,
                                      heddle_slow_runs::on_one_thread, mark.why};
  if (is_tracing()) trace(std::string("takes its slow path, since ") + run.reason(), run.function);
  count_serial_runs(run.function, times);
  time_serial_runs(mark.label.entry, times);
  run.warn_once();
}

class Call {
 public:
  static inline thread_local Call* launching = nullptr;

  Call(const Facts& facts, Closure footprint, Closure launch)
      : facts_(facts), footprint_(footprint), launch_(launch), stopwatch_(facts.entry) {
    enter();
    const size_t count = heddle_watching::watched.take();
    for (size_t at = 0; at < count; ++at) {
      const auto& [address, bytes] = heddle_watching::watched.ranges[at];
      watched_.push_back({as_address(address), as_address(address) + bytes});
    }
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ~Call() {
    experience_.scans.end_call();
    stopwatch_.finish();
    errno = host_errno_;
  }

  // Says whether the device has done the work.
  bool run() {
    if (is_stopping) return false;
    if (!is_seen_) settle_all(facts_.place);
    table_.begin_call();
    if (facts_.computes_floats && !heddle_floats::has_default_mode())
      reason_ = "the program has changed how floats round, flush or trap";
    is_forced_ = is_forced();
    if (is_forced_ && !start()) return false;
    if (!is_forced_ && !may_pay()) return decline();
    find_hulls();
    if (hulls->reports > hulls->most_reports) return decline();
    std::vector<Array*> on_host;
    for (Array* array : hulls->all) {
      if (array->place(reader) != Place::Host) has_foreign_arrays_ = true;
      if (array->place(reader) == Place::Host && !array->whole().empty()) on_host.push_back(array);
    }
    const bool may_choose = !is_forced_ && !has_foreign_arrays_;
    if (may_choose && facts_.work.is_guessed) {
      known_.history.hull_bytes = 0;
      for (const Array* array : on_host)
        known_.history.hull_bytes += static_cast<double>(array->certain.bytes());
      estimate_saving();
    }
    if (reason_ != nullptr) return may_choose && saving_ <= 0 ? decline() : leave_to_host();
    const double exit_price = may_choose ? exit_price_of(on_host, table_) : 0;
    if (may_choose && experience_.ledger.is_leaving(saving_, exit_price)) return decline(on_host);
    Visit visit(table_, on_host, is_seen_, label(""), facts_.place);
    if (may_choose && !is_cheaper_on_device(visit.moves(), exit_price)) return decline(on_host);
    return (is_forced_ || start()) && run_on_device(visit, on_host);
  }

  // Names all of the region's pointers.
  bool are_on_device(const void* const* pointers, size_t count) {
    bool all = true;
    bool needs_saving = facts_.may_be_undone;
    for (size_t at = 0; at < count; ++at) {
      if (pointers[at] == nullptr) continue;
      const uintptr_t base = hulls->array_at(pointers[at]).base;
      const Place place = all && !is_vouched({base, base + 1}) ? place_of(base) : Place::Host;
      all = place != Place::Host;
      needs_saving = needs_saving && place != Place::Device;
    }
    if (reason_ != nullptr) throw UnknownHulls{};  // They are of no use.
    return all && !needs_saving &&
           std::all_of(watched_.begin(), watched_.end(),
                       [](const Hull& it) { return place_of(it.begin) == Place::Host; });
  }

  // Null stays null, and nothing else becomes null.
  void* translate(const void* base) {
    if (base == nullptr) return nullptr;
    Array& array = hulls->array_at(base);
    if (!array.whole().empty() || array.place(reader) != Place::Host)
      return as_pointer(array.base + array.to_device);
    // No kernel touches it.
#ifdef HEDDLE_EMULATOR
    array.to_device = heddle_emulator::nowhere(array.base) - array.base;
#endif
    return as_pointer(array.base + array.to_device);
  }

  // Two arrays' pointers may be equal on the device by chance, and then both count.
  std::optional<Hull> copy_behind(const void* on_device) {
    Hull all;
    for (Array& array : hulls->arrays) {
      if (array.base + array.to_device != as_address(on_device)) continue;
      if (array.place(reader) != Place::Host) return {};
      const Hull hull = array.whole();
      if (!hull.empty()) all.widen({hull.begin + array.to_device, hull.end + array.to_device});
    }
    return all;
  }

  Mark mark_for(const SlowPath& path) const {
    return {label("its count of slow runs"), path.place,
            path.why != nullptr ? path.why : heddle_slow_runs::failed_guard, tell_slow_runs};
  }

  int* cell_for(Mark mark) {
    if (int* known = table_.marks.find(mark)) return known;
    table_.attach_to_device();
    mark.cell = table_.pool.take(sizeof(int));
    if (mark.cell.bytes == 0) require(cudaErrorMemoryAllocation, "cudaMalloc");
    return table_.marks.add(table_.courier, mark);
  }

  RememberedScans& scans() { return experience_.scans; }

  std::shared_ptr<CallHulls> hulls;
  CarefulReader reader;
  bool is_first_attempt = true;
  bool has_second_attempt = false;

 private:
  Label label(const char* array) const { return {facts_.function, facts_.entry, array}; }

  // On each thread that works for it.
  void enter() const {
    running_function = facts_.function;
    caller = label("cells that steer the call");
  }

  bool is_forced() const {
    if (facts_.requires_parallel || offload_setting() == Offload::Always) return true;
    return !facts_.has_work && offload_setting() != Offload::Never;
  }

  bool start() {
    const char* reason = table_.empty() ? start_device() : reason_of_stage();
    if (reason != nullptr) {
      settle_all(facts_.place);
      note_host_run(reason);
      return false;
    }
    if (table_.empty()) table_.check_device();
    stopwatch_.start();
    return true;
  }

  // Whether the call is worth its hulls.
  bool may_pay() {
    History& history = known_.history;
    estimate_saving();
    if (saving_ > 0) ++history.calls;
    history.is_in_loop = facts_.is_in_loop;
    if (!table_.empty() || may_take_foreign_memory(facts_)) return true;
    const uint64_t guess = facts_.work.is_guessed ? ++history.guesses : 0;
    if (guess > 0 && (guess & (guess - 1)) == 0 && offload_setting() == Offload::Auto) return true;
    return saving_ > 0 && experience_.ledger.may_pay(saving_, history);
  }

  void estimate_saving() {
    saving_ = offload_setting() == Offload::Never
                  ? -HUGE_VAL
                  : saving_of(with_floor(facts_.work, known_.history.hull_bytes));
  }

  bool is_cheaper_on_device(const Moves& moves, double exit_price) {
    const double replay = known_.replays > 1 ? static_cast<double>(hulls->reports) : 0;
    return experience_.ledger.chooses_device(saving_, replay * prices::report, moves, exit_price,
                                             table_.lost_bytes, known_.history);
  }

  // Following every subscript takes longer than the loops do, and only later calls can repay it.
  size_t most_reports() const {
    if (is_forced_ || may_take_foreign_memory(facts_)) return SIZE_MAX;
    const double at_stake =
        std::max(saving_, 0.0) + static_cast<double>(table_.held_bytes()) * prices::byte;
    const double patience = std::exp2(std::min(known_.abandoned, 10U) * 2.0);
    return static_cast<size_t>(
        std::min(prices::free_reports + at_stake / prices::report / 4, 1e12) * patience);
  }

  bool try_footprint() {
    hulls = std::make_shared<CallHulls>();
    hulls->most_reports = most_reports();
    try {
      static_cast<void>(footprint_());
    } catch (const UnknownHulls&) {
      hulls->list_all();
      return false;
    }
    return hulls->finish(reader);
  }

  bool recall_hulls() {
    if (reason_ != nullptr || facts_.key == nullptr) return false;
    hulls = known_.hulls.find(facts_.key, facts_.key_words, reader);
    if (!hulls) return false;
    known_.replays = 0;
    for (Array* array : hulls->all) {
      array->forget_place();
      hulls->survey(*array, reader);
    }
    const auto is_on_host = [&](Array* it) { return it->place(reader) == Place::Host; };
    if (!hulls->is_cut && std::all_of(hulls->all.begin(), hulls->all.end(), is_on_host))
      return true;
    known_.hulls = {};
    return false;
  }

  void find_hulls() {
    bool are_known = recall_hulls();
    if (!are_known) {
      are_known = try_footprint();
      if (hulls->reports > hulls->most_reports) return static_cast<void>(++known_.abandoned);
      if (has_second_attempt && (!are_known || hulls->overreaches(watched_))) {
        const auto first = are_known ? hulls : nullptr;
        is_first_attempt = false;
        are_known = try_footprint();
        if (!are_known && first != nullptr) std::tie(hulls, are_known) = std::pair(first, true);
      }
      known_.abandoned += hulls->reports > hulls->most_reports ? 1 : 0;
      is_costly_ = facts_.key != nullptr && hulls->reports >= RememberedHulls::least_reports;
      known_.replays = is_costly_ ? known_.replays + 1 : 0;
      if (is_costly_) trace("follows its subscripts to find its hulls");
      name_arrays();
    }
    if (hulls->obstacle != nullptr) reason_ = hulls->obstacle;
    if (reason_ == nullptr && !are_known) reason_ = unknown_cells;
    const auto is_written = [&](const Hull& it) { return hulls->is_written(it); };
    if (reason_ == nullptr && std::any_of(watched_.begin(), watched_.end(), is_written))
      reason_ = "it may write over a variable or field that it also reads";
  }

  void name_arrays() {
    for (size_t at = 0; at < facts_.array_count; ++at) {
      Array* array = hulls->find(as_address(facts_.arrays[at].pointer));
      if (array == nullptr) continue;
      array->has_aliases = *array->name != '\0';
      if (!array->has_aliases) array->name = facts_.arrays[at].name;
    }
  }

  void remember_hulls(bool are_held) {
    if (!std::exchange(is_costly_, false)) return;
    known_.hulls.add({facts_.key, facts_.key + facts_.key_words}, hulls, are_held, reader);
  }

  // The original code announces nothing.
  bool decline() const {
    if (is_tracing()) trace("is left to the host");
    settle_all(facts_.place);
    return false;
  }

  bool decline(const std::vector<Array*>& arrays) {
    if (is_tracing()) trace("is left to the host");
    remember_hulls(false);
    if (table_.empty()) return false;
    for (const Array* array : arrays) {
      host_reads(array->whole(), facts_.place);
      for (const View& view : array->views) host_writes(view.written, facts_.place);
    }
    if (saving_ <= 0) heddle_host::note_small_host_call();
    return false;
  }

  void note_host_run(const char* reason) const {
    trace(heddle_slow_runs::on_host);
    count_serial_runs(facts_.function, 1);
    heddle_slow_runs::SlowRun{facts_.function, facts_.place, heddle_slow_runs::on_host, reason}
        .warn_once();
  }

  bool leave_to_host() {
    settle_all(facts_.place);
    if (facts_.requires_parallel) {
      heddle_slow_runs::SlowRun{facts_.function, facts_.place, heddle_slow_runs::on_host, reason_}
          .refuse();
    }
    for (Array* array : hulls->all) {
      if (array->place(reader) == Place::Device)
        stop(std::string(reason_) + ", and the host cannot run it on device memory");
    }
    if (has_foreign_arrays_) require(cudaStreamSynchronize(nullptr), "an earlier kernel");
    note_host_run(reason_);
    return false;
  }

  cudaError_t launch(const Visit& visit) {
    cudaError_t status = cudaSuccess;
    visit.confine(true);
    stopwatch_.start_kernels();
    keeping_last_error([&] {
      enter();
      charge_launches_to(facts_.function);
      launching = this;
      status = launch_();
      charge_launches_to(nullptr);
    });
    visit.confine(false);
    table_.courier.note_work();
    return status;
  }

  bool run_on_device(Visit& visit, const std::vector<Array*>& on_host) {
    if (!visit.copy_in(hulls->rows)) return run_out_of_memory();
    remember_hulls(true);
    experience_.scans.find_witnesses();
    SavedCells saved;
    for (Array* array : hulls->all) {
      if (array->place(reader) == Place::Host) continue;
      if (!array->is_row) trace("uses an array where it lies, in device or managed memory");
      if (facts_.may_be_undone && array->place(reader) == Place::Managed) saved.save(*array);
    }
    if (facts_.may_be_undone || (facts_.takes_scratch && table_.pool.is_tight(visit.bytes())))
      visit.save();
    if (is_tracing()) trace("runs on the device");
    const cudaError_t status = launch(visit);
    if (status == cudaErrorMemoryAllocation && !has_foreign_arrays_ && visit.can_undo()) {
      // Its scratch memory did not fit. It may, once the card holds nothing else.
      visit.undo();
      table_.settle_all(MirrorTable::full_card);
      table_.pool.free_idle();
      if (std::exchange(has_emptied_card_, true)) return run_out_of_memory();
      Visit again(table_, on_host, is_seen_, label(""), facts_.place);
      return run_on_device(again, on_host);
    }
    if (status == cudaErrorAssert) return undo(visit, saved);
    require(status, "the launch");
    if (stopwatch_.is_on()) table_.finish();
    stopwatch_.end_kernels();
    visit.commit();
    if (!is_seen_) table_.settle_all(facts_.place);
    if (has_foreign_arrays_ || table_.empty() || is_tracing()) table_.finish();
    return true;
  }

  bool run_out_of_memory() {
    reason_ = "its data does not fit in the card's memory";
    return leave_to_host();
  }

  // After a failed check.
  bool undo(Visit& visit, const SavedCells& saved) {
    trace("fails a check, and runs again on the host");
    table_.finish();
    stopwatch_.end_kernels();
    saved.restore();
    visit.undo();
    table_.settle_all(facts_.place);
    for (Array* array : hulls->all) {
      if (array->place(reader) == Place::Device)
        stop("one of its checks failed, and the host cannot run it on device memory");
    }
    return false;
  }

  const int host_errno_ = errno;
  const Facts& facts_;
  const Closure footprint_, launch_;
  MirrorTable& table_ = table_of_thread();
  Experience& experience_ = experience();
  Experience::OfEntry& known_ = experience_.entries[facts_.entry];
  const bool is_seen_ = heddle_host::is_caller_seen();
  Stopwatch stopwatch_;
  std::vector<Hull> watched_;
  const char* reason_ = nullptr;  // Why the host must do the work.
  double saving_ = 0;
  bool is_forced_ = false;           // Then cost does not matter.
  bool has_foreign_arrays_ = false;  // In device or managed memory.
  bool is_costly_ = false;           // Then the hulls are worth remembering.
  bool has_emptied_card_ = false;
};

}  // namespace heddle_runtime
