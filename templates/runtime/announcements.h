// Works through the script by which a host statement says what it is going to do to memory.
// A script is postfix, and its values have bounds. What is not known may be anywhere.
//
//   12  ?  $0  @0  #0      a number, an unknown, an argument, a register, and a store to one
//   + - * / % & | ^ < =    as in C; { and } shift; A B .. is anything between; C A B : chooses
//   V W as                 V as an integer of W bytes, negated if signed. For 8: V, if not negative
//   A W get                the integer at A. `look` is the same in a loop, which must not change it
//   A N read, write, kill  N bytes at A are read, may be written, or are overwritten or freed
//   A N V put              a write of V, which a later `get` of the same cell then gives
//   A text                 the string at A is read; with `vprint`, also those that it formats
//   A free, delete, move   the allocation at A is freed, or copied by realloc
//   C if .. end            the steps between happen if C is not 0
//   maybe                  the rest may not happen
//   hold                   the steps up to the next `hold` may come after a call of seen code
//   unseen,  A jump        code runs that announces nothing; for `jump`, unless that at A is seen
//   A file,  A iostream    the same, unless the stream at A keeps out of the program's memory
//   new, signal, clock     see residence.h
//   A N R listen           MPI may write N bytes at A, until the request at R is over
//   R N W over             those in the N bytes at R are, each of W bytes. Others are as unseen
//                          code.
//   ranks                  MPI has started
//   batch                  the statement costs far more than its announcement
#pragma once

#include <dlfcn.h>
#include <malloc.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <exception>
#include <new>

#include "announced_values.h"
#include "host_code.h"
#include "watch.h"

// The linker gathers the addresses of the seen functions that are called through pointers.
extern __attribute__((weak, visibility("hidden")))
const int64_t heddle_seen_begin[] __asm__("__start_heddle_seen"),
    heddle_seen_end[] __asm__("__stop_heddle_seen");

// Named so, since <iostream> would slow every build and start.
extern __attribute__((weak)) const char heddle_cout[] __asm__("_ZSt4cout"),
    heddle_cerr[] __asm__("_ZSt4cerr"), heddle_clog[] __asm__("_ZSt4clog"),
    heddle_cin[] __asm__("_ZSt3cin");

namespace heddle_host {

constexpr Hull everywhere{0, UINTPTR_MAX};
constexpr uintptr_t lowest_address = 4096;

// The first two letters.
constexpr int code_of(const char* word) { return word[0] << 8 | word[1]; }

constexpr bool is_structure(int code) {
  return code == code_of("if") || code == code_of("end") || code == code_of("hold");
}

inline bool can_read(uintptr_t address, size_t bytes) {
  return heddle_watching::is_readable(address) && heddle_watching::is_readable(address + bytes - 1);
}

inline int64_t integer_at(uintptr_t address, int64_t width) {
  const auto bytes = static_cast<size_t>(width < 0 ? -width : width);
  // Not by memcpy, since a sanitizer would mind a load that the statement may never make.
  const auto* cell = reinterpret_cast<const volatile unsigned char*>(address);
  uint64_t bits = 0;
  for (size_t at = 0; at < bytes; ++at) bits |= uint64_t{cell[at]} << (8 * at);
  const auto value = static_cast<int64_t>(bits);
  return bytes == 8 ? value : converted(Bounds::of(value), width).low;
}

// Returns the string's bytes.
inline Hull fetch_text(uintptr_t begin, const char* place) {
  constexpr uintptr_t piece_bytes = 64;
  for (uintptr_t at = begin;; ++at) {
    if (at == begin || at % piece_bytes == 0) {
      if ((at == begin || at % lowest_address == 0) && !can_read(at, 1)) return {begin, at};
      heddle_residence::host_reads({at, at - at % piece_bytes + piece_bytes}, place);
    }
    if (integer_at(at, 1) == 0) return {begin, at + 1};
  }
}

// Does a step that may have to be done again.
inline void perform(int code, Hull bytes, const char* place) {
  switch (code) {
    case code_of("read"): return heddle_residence::host_reads(bytes, place);
    case code_of("write"): return heddle_residence::host_writes(bytes, place);
    case code_of("kill"): return heddle_residence::host_releases(bytes);
    case code_of("new"): return heddle_residence::host_allocates(place);
    case code_of("signal"): return heddle_residence::host_may_signal(place);
    case code_of("clock"): return heddle_residence::host_reads_clock();
    default: fetch_text(bytes.begin, place);
  }
}

// A program may bring an operator new whose blocks are not malloc's.
inline bool new_uses_malloc() {
  const auto is_standard = [](void (*release)(void*) noexcept) {
    Dl_info found = {};
    return dladdr(reinterpret_cast<void*>(release), &found) != 0 && found.dli_fname != nullptr &&
           (std::strstr(found.dli_fname, "c++") != nullptr ||
            std::strstr(found.dli_fname, "asan") != nullptr) &&
           std::strstr(found.dli_fname, ".so") != nullptr;
  };
  static const bool answer = is_standard(::operator delete) && is_standard(::operator delete[]);
  return answer;
}

// By the name of the object's class, to which the word before its virtual table leads.
inline bool has_own_buffer(uintptr_t stream, bool is_in_doubt) {
  for (const char* standard : {heddle_cout, heddle_cerr, heddle_clog, heddle_cin}) {
    if (stream == reinterpret_cast<uintptr_t>(standard)) return true;
  }
  uintptr_t at = stream;
  for (const int offset : {0, -8, 8}) {
    if ((is_in_doubt || offset == 8) && !can_read(at + offset, 8)) return false;
    at = integer_at(at + offset, 8);
  }
  const auto* name = reinterpret_cast<const char*>(at);
  return can_read(at, 1) && std::strstr(name, "St") != nullptr &&
         (std::strstr(name, "fstream") != nullptr || std::strstr(name, "stringstream") != nullptr);
}

// Four words of a frame's room. For a load, its address, width and value.
struct StandingStep {
  long code, first, second, value;
};

class Announcement {
 public:
  static constexpr size_t most_values = 64;  // Arguments, registers, and depth of the stack.

  Announcement(const char* place, const int64_t* arguments)
      : place_(place), arguments_(arguments) {}

  void run(const char* script) {
    for (const char* word = script; *word != '\0';) {
      obey(word);
      word += std::strcspn(word, " ");
      word += *word == ' ' ? 1 : 0;
    }
  }

 private:
  struct Places {
    Hull all[most_values];
    size_t count = 0;

    void add(const Hull& it) { count < most_values ? void(all[count++] = it) : all[0].widen(it); }
    bool overlap(const Hull& it) const {
      return std::any_of(all, all + count, [&](const Hull& each) { return each.overlaps(it); });
    }
  };

  struct Stored {
    Hull cell;
    Bounds value;
  };

  Bounds pop() { return stack_[--depth_]; }
  void push(const Bounds& value) { stack_[depth_++] = value; }
  bool is_in_doubt() const { return doubted_from_ > 0 || may_have_left_ || is_holding_; }

  void obey(const char* word) {
    const bool is_short = word[1] == ' ' || word[1] == '\0';
    if (skipped_from_ > 0 && !is_structure(code_of(word))) return;
    const size_t number = is_short ? 0 : static_cast<size_t>(std::strtoul(word + 1, nullptr, 10));
    if (word[0] >= 'a' && word[0] <= 'z') return act(code_of(word));
    if (word[0] == '$') return push(Bounds::of(arguments_[number]));
    if (word[0] == '@') return push(registers_[number]);
    if (word[0] == '#') return void(registers_[number] = pop());
    if (word[0] == '?') return push({});
    if ((word[0] >= '0' && word[0] <= '9') || (word[0] == '-' && !is_short))
      return push(Bounds::of(std::strtoll(word, nullptr, 10)));
    const Bounds second = pop(), first = pop();
    if (word[0] != ':') return push(combined(word[0], first, second));
    const Bounds test = pop();
    push(test.is_zero() ? second : test.may_be_zero() ? either(first, second) : first);
  }

  void act(int code) {
    switch (code) {
      case code_of("if"): return open_branch();
      case code_of("end"):
        if (skipped_from_ == branches_) skipped_from_ = 0;
        if (doubted_from_ == branches_) doubted_from_ = 0;
        --branches_;
        return;
      case code_of("hold"):
        if (frame_ != nullptr && frame_->standing < 0) frame_->standing = 0;
        is_holding_ = !is_holding_;
        return;
      case code_of("maybe"): may_have_left_ = true; return;
      case code_of("as"): {
        const int64_t width = pop().low;
        return push(converted(pop(), width));
      }
      case code_of("get"):
      case code_of("look"): return load(code == code_of("look"));
      case code_of("read"):
      case code_of("write"):
      case code_of("kill"): {
        const bool is_exact = stack_[depth_ - 1].is_exact() && stack_[depth_ - 2].is_exact();
        return touch(code == code_of("kill") && !is_exact ? code_of("write") : code, pop_bytes());
      }
      case code_of("put"): return store();
      case code_of("text"):
      case code_of("vprint"): return read_text(code == code_of("vprint"));
      case code_of("free"):
      case code_of("delete"):
      case code_of("move"): return end_allocation(code);
      case code_of("jump"):
      case code_of("file"):
      case code_of("iostream"): {
        const Bounds target = pop();
        if (!target.is_exact() || !is_harmless(code, target.low)) give_up();
        return;
      }
      case code_of("unseen"): return give_up();
      case code_of("listen"):
      case code_of("over"):
      case code_of("ranks"): return follow_messages(code);
      case code_of("batch"): return;
      default: return touch(code, {});
    }
  }

  bool is_harmless(int code, int64_t address) const {
    if (code == code_of("jump")) return std::count(heddle_seen_begin, heddle_seen_end, address) > 0;
    if (is_in_doubt() && !can_read(address, sizeof(FILE))) return false;
    return code == code_of("file") ? fileno(reinterpret_cast<FILE*>(address)) >= 0
                                   : has_own_buffer(address, is_in_doubt());
  }

  void open_branch() {
    ++branches_;
    if (skipped_from_ > 0) return;
    const Bounds test = pop();
    if (test.is_zero()) skipped_from_ = branches_;
    if (test.may_be_zero() && doubted_from_ == 0) doubted_from_ = branches_;
  }

  Hull pop_bytes() {
    const Bounds count = pop(), start = pop();
    const Bounds end = combined('+', start, count);
    if (!end.is_known() || (count.is_exact() && count.low < 0)) return everywhere;
    if (count.high <= 0 || end.high <= 0) return {};
    return {static_cast<uintptr_t>(std::max<int64_t>(start.low, 0)),
            static_cast<uintptr_t>(end.high)};
  }

  void touch(int code, Hull bytes) {
    if (code == code_of("kill") && is_in_doubt()) code = code_of("write");
    if (code == code_of("write") || code == code_of("kill")) {
      if (looked_at_.overlap(bytes)) return give_up();
      written_.add(bytes);
      for (size_t at = 0; at < stores_; ++at) {
        if (stored_[at].cell.overlaps(bytes)) stored_[at].cell = {};
      }
    }
    perform(code, bytes, place_);
    hold({code, static_cast<long>(bytes.begin), static_cast<long>(bytes.end), 0});
  }

  void hold(const StandingStep& step) {
    if (!is_holding_ || frame_ == nullptr) return;
    std::memcpy(frame_->steps + 4 * frame_->standing++, &step, sizeof step);
  }

  void store() {
    const Bounds value = pop();
    const bool is_sure = stack_[depth_ - 2].is_exact() && !is_in_doubt();
    const Hull cell = pop_bytes();
    touch(code_of("write"), cell);
    if (is_sure && stores_ < std::size(stored_)) stored_[stores_++] = {cell, value};
  }

  void load(bool is_in_loop) {
    const int64_t width = pop().low;
    const bool is_exact = stack_[depth_ - 1].is_exact();
    push(Bounds::of(width < 0 ? -width : width));
    const Hull cell = pop_bytes();
    if (!is_exact || cell.empty() || cell.begin < lowest_address || written_.overlap(cell) ||
        (is_in_doubt() && !can_read(cell.begin, cell.bytes()))) {
      touch(code_of("read"), cell);
      const auto* store = std::find_if(stored_, stored_ + stores_, [&](const Stored& it) {
        return it.cell.begin == cell.begin && it.cell.end == cell.end;
      });
      if (!is_exact || is_holding_ || store == stored_ + stores_) return push({});
      if (is_in_loop) looked_at_.add(cell);
      return push(width == 8 ? store->value : converted(store->value, width));
    }
    heddle_residence::host_reads(cell, place_);
    const int64_t value = integer_at(cell.begin, width);
    if (is_in_loop) looked_at_.add(cell);
    hold({code_of("get"), static_cast<long>(cell.begin), width, value});
    push(Bounds::of(value));
  }

  void read_text(bool is_format) {
    const Bounds start = pop();
    if (!start.is_exact()) return touch(code_of("read"), everywhere);
    const auto begin = static_cast<uintptr_t>(start.low);
    if (begin < lowest_address) return;
    const Hull text = fetch_text(begin, place_);
    bool may_read_more = written_.overlap(text);
    for (uintptr_t at = text.begin; is_format && at < text.end; ++at) {
      const auto* letter = reinterpret_cast<const char*>(at);
      if (*letter == '%')
        may_read_more |= letter[1 + std::strspn(letter + 1, "-+ #*.0123456789l")] == 's';
    }
    if (may_read_more) return touch(code_of("read"), everywhere);
    hold({code_of("text"), start.low, 0, 0});
  }

  void end_allocation(int code) {
    const Bounds start = pop();
    if (start.is_zero()) return;
    if (!start.is_exact() || is_in_doubt() || (code == code_of("delete") && !new_uses_malloc()))
      return touch(code_of("write"), everywhere);
    const auto begin = static_cast<uintptr_t>(start.low);
    touch(code_of(code == code_of("move") ? "write" : "kill"),
          {begin, begin + malloc_usable_size(reinterpret_cast<void*>(begin))});
  }

  void follow_messages(int code) {
    std::vector<Receive>*& receives = watchfulness.receives;
    if (receives == nullptr) {
      receives = new std::vector<Receive>;
      heddle_residence::note_library_threads();
    }
    if (code == code_of("listen")) {
      const auto request = static_cast<uintptr_t>(pop().low);
      const Hull bytes = pop_bytes();
      const auto is_same = [&](const Receive& it) {
        return it.request == request && it.bytes.begin == bytes.begin && it.bytes.end == bytes.end;
      };
      if (std::none_of(receives->begin(), receives->end(), is_same))
        receives->push_back({bytes, request});
    } else if (code == code_of("over")) {
      const bool is_unsure = is_in_doubt();
      const auto request_bytes = static_cast<size_t>(pop().low);
      const Hull requests = pop_bytes();
      if (requests.begin == 0) return give_up();
      const auto is_over = [&](const Receive& it) {
        return requests.overlaps({it.request, it.request + 1});
      };
      const size_t known = std::count_if(receives->begin(), receives->end(), is_over);
      if (known * request_bytes < requests.bytes()) give_up();
      if (is_unsure) return;
      receives->erase(std::remove_if(receives->begin(), receives->end(), is_over), receives->end());
    }
  }

  // Messages must still be noted, so the script goes on.
  void give_up() {
    leave_seen_code(place_);
    frame_ = nullptr;
    written_.add(everywhere);
    stores_ = 0;
    may_have_left_ = true;
  }

  const char* place_;
  const int64_t* arguments_;
  heddle_frame* frame_ = heddle_this_thread.caller;
  Bounds stack_[most_values], registers_[most_values];
  size_t depth_ = 0;
  int branches_ = 0, skipped_from_ = 0, doubted_from_ = 0;  // Depths of `if`.
  bool may_have_left_ = false, is_holding_ = false;
  Places written_, looked_at_;
  Stored stored_[most_values / 2];
  size_t stores_ = 0;
};

// After a call, what the caller's statement goes on to touch must be the host's again.
inline void resume(heddle_frame& caller, const char* place) {
  for (long at = 0; at < caller.standing; ++at) {
    StandingStep step{};
    std::memcpy(&step, caller.steps + 4 * at, sizeof step);
    const auto first = static_cast<uintptr_t>(step.first);
    if (step.code != code_of("get")) {
      perform(static_cast<int>(step.code), {first, static_cast<uintptr_t>(step.second)}, place);
      continue;
    }
    const auto bytes = static_cast<size_t>(step.second < 0 ? -step.second : step.second);
    heddle_residence::host_reads({first, first + bytes}, place);
    if (!can_read(first, bytes) || integer_at(first, step.second) != step.value)
      caller.standing = -1;
  }
  if (caller.standing < 0) heddle_residence::settle_all(place);
}

template <typename Work>
void unless_busy(const Work& work) {
  const Busy busy;
  if (busy.was_busy) return;
  const int host_errno = errno;
  work();
  errno = host_errno;
}

}  // namespace heddle_host

// NOLINTBEGIN(misc-definitions-in-headers): they are weak.
extern "C" __attribute__((weak)) void heddle_announce(int is_urgent, const char* place,
                                                      const char* script, int count, ...) {
  using namespace heddle_host;
  int64_t arguments[Announcement::most_values];
  va_list list;
  va_start(list, count);
  for (int at = 0; at < count; ++at) arguments[at] = va_arg(list, long);
  va_end(list);
  unless_busy([&] {
    const bool holds_data = heddle_residence::held_bytes() > 0;
    // A line of a log hides its announcement, but a dump of whole arrays does not.
    constexpr unsigned long lines_for_one = 4;
    static thread_local unsigned long lines = 0;
    if (!holds_data || code_of(script) != code_of("batch") || ++lines % lines_for_one == 0)
      count_announcements(1, place);
    // With nothing held, only what may follow a call matters.
    if (holds_data || is_urgent != 0 || is_caller_seen())
      Announcement(place, arguments).run(script);
  });
}

extern "C" __attribute__((weak)) void heddle_return(heddle_frame* caller,
                                                    unsigned long device_calls, const char* place) {
  if (heddle_residence::held_bytes() == 0) return heddle_host::count_announcements(1, place);
  heddle_host::unless_busy([&] {
    // An exception may end a temporary that no script has mentioned.
    if (caller != nullptr && std::uncaught_exceptions() == 0) {
      heddle_host::resume(*caller, place);
    } else if (device_calls != heddle_this_thread.device_calls) {
      heddle_residence::settle_all(place);
    }
  });
}

extern "C" __attribute__((weak)) void heddle_end_variable(heddle_variable* variable) {
  variable->frame->variables = variable->older;
  heddle_this_thread.caller = nullptr;
  if (heddle_this_thread.is_alert == 0) return;
  if (*variable->ending != '\0')
    heddle_announce(0, variable->place, variable->ending, 1, variable->address);
  const auto begin = static_cast<uintptr_t>(variable->address);
  heddle_host::unless_busy(
      [&] { heddle_residence::host_releases({begin, begin + variable->bytes}); });
}
// NOLINTEND(misc-definitions-in-headers)
