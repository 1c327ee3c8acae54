// What the generated footprints, counts and surveys call.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "subject.h"

namespace heddle_trial {

class Probe;

enum class Touch : uint8_t { Read, Write, Peek };
enum class Replay : uint8_t { AsWritten, PromisesBackwards, Fused };

// These two throw.
[[noreturn]] void is_undefined();
[[noreturn]] void give_up(Probe&);

void touch(Probe&, Touch, const void* base, int64_t index, int bytes, bool is_float, void* value);
void table(Probe&, const void* base, int64_t cells);
bool first_attempt(Probe&);
Replay way_of(Probe&);
void spend(Probe&);  // Once a trip of any loop, which thus cannot run for ever.
void count(Probe&, int tally, double amount);
void would_launch(Probe&, int kernel);

// Stands before each launch in the code on trial.
void launching(const char* kernel);

template <typename T>
T touched(Probe& probe, Touch how, const T* base, int64_t index) {
  T value{};
  touch(probe, how, base, index, sizeof(T), std::is_floating_point<T>::value, &value);
  return value;
}

// The names that a footprint uses. A cell that may be touched must exist too.
namespace footprint {

using heddle_trial::first_attempt;
using heddle_trial::give_up;
using heddle_trial::table;

template <typename T>
void read(Probe& p, const T* a, int64_t i) {
  touched(p, Touch::Read, a, i);
}

template <typename T>
void write(Probe& p, const T* a, int64_t i) {
  touched(p, Touch::Write, a, i);
}

template <typename T>
T peek(Probe& p, const T* a, int64_t i) {
  return touched(p, Touch::Peek, a, i);
}

template <typename T>
void may_read(Probe& p, const T* a, int64_t i) {
  read(p, a, i);
}

template <typename T>
void may_write(Probe& p, const T* a, int64_t i) {
  write(p, a, i);
}

template <typename T>
T may_peek(Probe& p, const T* a, int64_t i) {
  return peek(p, a, i);
}

template <typename T>
void fields(Probe&, const T*) {}

template <typename... Ts>
bool all_on_device(Probe&, const Ts*...) {
  return false;
}

}  // namespace footprint

// Integer arithmetic that stops where C's is undefined.
template <char Operator, typename T>
T checked(T left, T right) {
  T result = 0;
  const bool overflows = Operator == '+'   ? __builtin_add_overflow(left, right, &result)
                         : Operator == '-' ? __builtin_sub_overflow(left, right, &result)
                                           : __builtin_mul_overflow(left, right, &result);
  if (overflows) is_undefined();
  return result;
}

template <typename T>
T divisor(T value) {
  if (value == 0) is_undefined();
  return value;
}

inline int64_t below(int64_t value, int64_t end) {
  if (value < 0 || value >= end) is_undefined();
  return value;
}

inline bool runs_backwards(Probe& probe) { return way_of(probe) == Replay::PromisesBackwards; }

template <typename T>
T product_plus(Probe& probe, T left, T right, T term) {
  const volatile T product = left * right;  // The compiler must not fuse it unasked.
  return way_of(probe) == Replay::Fused ? std::fma(left, right, term) : product + term;
}

// Stands for a value that a kernel may have written.
template <typename T>
T unforeseeable(Probe& probe) {
  give_up(probe);
}

template <typename Result, typename... Parameters, size_t... At>
Result call_with(Result (*function)(Parameters...), Arguments values, std::index_sequence<At...>) {
  return function(*static_cast<std::remove_reference_t<Parameters>*>(values[At])...);
}

template <typename Result, typename... Parameters>
Result call_with(Result (*function)(Parameters...), Arguments values) {
  return call_with(function, values, std::index_sequence_for<Parameters...>());
}

// An array of structs is one value, and a parameter for each type in it.
template <auto Function, size_t... At>
void probe_by(Arguments values) {
  call_with(Function, values, std::index_sequence<At...>());
}

template <auto Launcher>
int launch_by(void* other, Arguments values) {
  return call_with(other != nullptr ? reinterpret_cast<decltype(Launcher)>(other) : Launcher,
                   values);
}

// A probe's arrays have made-up addresses, each with a room of its own.
constexpr int room_bits = 44;

// What stands for the array's allocation.
template <typename Span>
Span room_around(const void* array) {
  constexpr uintptr_t half = uintptr_t{1} << (room_bits - 1);
  const uintptr_t middle = (reinterpret_cast<uintptr_t>(array) + half) >> room_bits << room_bits;
  return array == nullptr ? Span{0, 0} : Span{middle - half, middle + half};
}

}  // namespace heddle_trial
