// Chooses between the host and the device for each call.
//
// Starting the device and moving arrays are bought once and serve many calls, but nobody knows how
// many. So calls rent the host, and add up what the device would have saved, until that pays the
// price. The way back is the same.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "heddle_drop_in.h"
#include "visit.h"

namespace heddle_runtime {

enum class Offload : uint8_t { Always, Auto, Never };

inline Offload offload_setting() {
  static const Offload setting = [] {
    const char* value = std::getenv("HEDDLE_OFFLOAD");
    if (value == nullptr || *value == '\0') return times_are_real ? Offload::Auto : Offload::Always;
    if (std::strcmp(value, "always") == 0) return Offload::Always;
    if (std::strcmp(value, "auto") == 0) return Offload::Auto;
    if (std::strcmp(value, "never") == 0) return Offload::Never;
    std::fprintf(stderr,
                 "heddle: error: HEDDLE_OFFLOAD is '%s', but must be always, auto or never\n",
                 value);
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);  // An exit handler may call a region.
  }();
  return setting;
}

// In nanoseconds, for a large card on PCIe.
namespace prices {

constexpr double start = 250e6;
constexpr double call = 1500, launch = 3000, transfer = 3000, wait = 10000;
constexpr double byte = 0.1;
constexpr double mappings = 300e3;  // Asking the system about memory and threads.
constexpr double report = 10;       // Of a cell, by a footprint.
constexpr double free_reports = 50e3;

// Of an operation: on a core at its best, on the whole card, and on one of its threads.
constexpr double on_host = 0.08, on_card = 0.001, on_thread = 8;

}  // namespace prices

// What the device saves, if the data is there. It may be negative.
inline double saving_of(const Work& work) {
  return work.operations * (prices::on_host - prices::on_card) - prices::call -
         work.launches * prices::launch - work.in_order * prices::on_thread;
}

// A guessed estimate gives way to what the hulls show: each of their words takes a few operations.
inline Work with_floor(Work work, double hull_bytes) {
  const double floor = work.is_guessed ? hull_bytes * 0.75 : 0;
  if (work.operations >= floor) return work;
  if (2 * work.in_order > work.operations) work.in_order = floor;
  work.operations = floor;
  return work;
}

inline double price_of(const Moves::Part& moves) {
  return static_cast<double>(moves.bytes) * prices::byte +
         static_cast<double>(moves.transfers) * prices::transfer;
}

// What is known of one entry's earlier calls.
struct History {
  uint64_t calls = 0;  // That would have saved something.
  uint64_t guesses = 0;
  double hull_bytes = 0;  // When they were last found.
  bool is_in_loop = false;
  double price = 0;         // Of the moves, when it was last too high.
  double futile_below = 0;  // A call that saved less lost it all to its hulls and its rent.

  // A call that comes again is likely to come many times more.
  double weight() const { return is_in_loop || calls > 2 ? 8 : 1; }
};

// One for each host thread.
class Ledger {
 public:
  // With nothing held. Whether the call may be worth its hulls; if not, it runs on the host.
  bool may_pay(double saving, History& history) {
    const bool is_time_to_look_again = (history.calls & (history.calls - 1)) == 0;
    if (saving < history.futile_below && !is_time_to_look_again) return false;
    const double price = start_price() + (is_time_to_look_again ? 0 : history.price);
    if (saving >= price || can_afford(price, saving, history)) return true;
    credit_ += saving * history.weight();
    return false;
  }

  // `exit_price` is for bringing the call's data to the host. `lost_bytes` is all that has left the
  // device so far.
  bool chooses_device(double gross, double hulls_price, const Moves& moves, double exit_price,
                      size_t lost_bytes, History& history) {
    const double saving =
        gross - hulls_price - price_of(moves.each_call) - (moves.waits ? prices::wait : 0);
    const double price =
        start_price() + price_of(moves.once) + (moves.reads_mappings ? prices::mappings : 0);
    history.futile_below = saving <= 0 ? 2 * gross : 0;
    history.price = 0;
    if (saving - price > 0) {
      earned_ += saving - price;
      debt_ = std::max(debt_ - saving, 0.0);
      return true;
    }
    if (debt_ + price - saving < exit_price) {
      debt_ += price - saving;
      return true;
    }
    if (exit_price > 0) debt_ = 0;
    if (saving <= 0) return false;
    if (!can_afford(price, saving, history)) {
      credit_ += saving * history.weight();
      history.price = price - start_price();
      return false;
    }
    buy(price, moves.once.bytes, lost_bytes);
    return true;
  }

  // Whether a call stays on the host even if moving its data to the device is free.
  bool is_leaving(double saving, double exit_price) {
    if (saving > 0 || debt_ - saving < exit_price) return false;
    if (exit_price > 0) debt_ = 0;
    return true;
  }

 private:
  static double start_price() { return heddle_process::device_owner == 0 ? prices::start : 0; }

  bool can_afford(double price, double saving, const History& history) const {
    return credit_ + saving * history.weight() >= price + hurdle_;
  }

  // Data that came back before it had paid for its trip makes the next purchase wait longer.
  void buy(double price, size_t bytes, size_t lost_bytes) {
    credit_ = std::max(credit_ - price - hurdle_, 0.0);
    if (earned_ >= last_price_) {
      hurdle_ = 0;
    } else if (2 * (lost_bytes - lost_bytes_) >= last_bytes_) {
      hurdle_ = 4 * (hurdle_ + last_price_);
    }
    earned_ = 0;
    last_price_ = price - start_price();
    last_bytes_ = bytes;
    lost_bytes_ = lost_bytes;
  }

  double credit_ = 0;                   // What calls on the host could have saved.
  double debt_ = 0;                     // What calls have lost by staying with their data.
  double hurdle_ = 0;                   // The credit that a purchase needs beyond its price.
  double earned_ = 0, last_price_ = 0;  // Since the last purchase, and of it.
  size_t last_bytes_ = 0, lost_bytes_ = 0;
};

// For running a call on the host: what must come down, and what must then go up again.
inline double exit_price_of(const std::vector<Array*>& arrays, const MirrorTable& table) {
  size_t fetched = 0, dropped = 0;
  const auto count = [](const Ranges& ranges, const Hull& hull, size_t& sum) {
    ranges.split(hull, [&](const Hull& it, bool is_member) { sum += is_member ? it.bytes() : 0; });
  };
  for (const Array* array : arrays) {
    table.for_each_in(array->whole(), [&](const Mirror& mirror) {
      count(mirror.newer, array->whole(), fetched);
      for (const View& view : array->views) count(mirror.current, view.written, dropped);
    });
  }
  return static_cast<double>(fetched + dropped) * prices::byte + (fetched > 0 ? prices::wait : 0) +
         (dropped > 0 ? prices::transfer : 0);
}

}  // namespace heddle_runtime
