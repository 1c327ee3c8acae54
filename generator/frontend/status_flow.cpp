// Liveness of the status, backward through all the inputs' functions. A function is solved once for
// each status that is wanted after a call to it.
#include "generator/frontend/status_flow.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "generator/frontend/parse.h"

namespace heddle::frontend {
namespace {

// The status that later code may read, and one step that does.
struct Live {
  Status parts = 0;
  const StatusStep* reader = nullptr;

  bool add(Live other) {
    if ((other.parts & ~parts) == 0) return false;
    *this = {parts | other.parts, other.reader};
    return true;
  }
};

// A step whose status is read, with the step that raises it, which may be in a callee.
struct Exposure {
  const StatusStep* raiser = nullptr;
  const StatusStep* reader = nullptr;
};

class StatusFlow {
 public:
  StatusFlow(const std::vector<ParsedFile>& files, Status followed) : followed_(followed) {
    bool is_read = false;
    for (const ParsedFile& file : files) {
      for (const Routine& routine : file.routines) {
        for (const std::string& name : routine.outer_names)
          named_[name].push_back({&file, &routine});
        for (const Routine::Block& block : routine.blocks) {
          for (const StatusStep& step : block.steps) {
            is_read |= (step.reads & followed) != 0;
            if (step.takes_address) everywhere_.add({step.reads & followed, &step});
          }
        }
      }
    }
    if (!is_read) return;
    for (const ParsedFile& file : files) {
      for (const Routine& routine : file.routines) summary_of({&file, &routine}, {});
    }
    while (std::exchange(has_changed_, false)) {
      // NOLINTNEXTLINE(modernize-loop-convert): solving one may add others.
      for (size_t at = 0; at < summaries_in_order_.size(); ++at) solve(*summaries_in_order_[at]);
    }
  }

  // The first in the function's text from `begin` to `end`.
  const Exposure* exposure_in(const ParsedFile& file, unsigned body, size_t begin,
                              size_t end) const {
    const auto steps = exposures_.find({&file, body});
    if (steps == exposures_.end()) return nullptr;
    const auto first = steps->second.lower_bound(begin);
    return first != steps->second.end() && first->first < end ? &first->second : nullptr;
  }

 private:
  struct Function {
    const ParsedFile* file = nullptr;
    const Routine* routine = nullptr;
  };

  struct Summary {
    Function function;
    Live after;
    std::vector<Live> before;  // Each block.
    std::optional<Exposure> exposure;
  };

  const Summary& summary_of(Function function, Live after) {
    const auto [found, is_new] = summaries_.try_emplace({function.routine, after.parts});
    if (is_new) {
      found->second = {function, after, std::vector<Live>(function.routine->blocks.size())};
      summaries_in_order_.push_back(&found->second);
      has_changed_ = true;
    }
    return found->second;
  }

  void solve(Summary& summary) {
    const Routine& routine = *summary.function.routine;
    for (bool grows = true; std::exchange(grows, false);) {
      for (size_t at = 0; at < routine.blocks.size(); ++at) {
        const Routine::Block& block = routine.blocks[at];
        Live live = at == routine.exit ? summary.after : Live{};
        for (const size_t next : block.successors) live.add(summary.before[next]);
        for (size_t step = block.steps.size(); step-- > 0;)
          live = live_before(block.steps[step], live, summary);
        grows |= summary.before[at].add(live);
      }
      has_changed_ |= grows;
    }
  }

  Live live_before(const StatusStep& step, Live live, Summary& summary) {
    live.add(everywhere_);
    if ((step.raises & live.parts) != 0) expose(step, {&step, live.reader}, summary);
    live.parts &= ~step.clears;
    if (const std::vector<Function> callees = callees_of(step, summary); !callees.empty()) {
      const Live after = std::exchange(live, {});
      for (const Function& function : callees) {
        const Summary& callee = summary_of(function, after);
        live.add(callee.before[function.routine->entry]);
        if (callee.exposure) expose(step, *callee.exposure, summary);
      }
      // A pointer may lead to a function that no input has.
      if (step.outer_callee == any_function) live.add(after);
    }
    live.add({step.reads & followed_, &step});
    return live;
  }

  std::vector<Function> callees_of(const StatusStep& step, const Summary& caller) const {
    const ParsedFile* file = caller.function.file;
    if (step.callee) return {{file, &file->routines[*step.callee]}};
    const auto found = named_.find(step.outer_callee);
    return found == named_.end() ? std::vector<Function>{} : found->second;
  }

  void expose(const StatusStep& step, Exposure exposure, Summary& summary) {
    if (!exposure.raiser->location.file) exposure.raiser = &step;
    exposures_[{summary.function.file, summary.function.routine->body}].try_emplace(step.offset,
                                                                                    exposure);
    if (summary.exposure) return;
    summary.exposure = exposure;
    has_changed_ = true;
  }

  Status followed_;
  Live everywhere_;
  std::map<std::string, std::vector<Function>> named_;
  std::map<std::pair<const Routine*, Status>, Summary> summaries_;
  std::vector<Summary*> summaries_in_order_;
  std::map<std::pair<const ParsedFile*, unsigned>, std::map<size_t, Exposure>> exposures_;
  bool has_changed_ = false;
};

void keep_on_host(std::vector<ParsedFile>& files, Status followed, const char* name) {
  const StatusFlow flow(files, followed);
  for (ParsedFile& file : files) {
    for (Candidate& candidate : file.candidates) {
      std::erase_if(candidate.pieces, [&](const Piece& piece) {
        if (!piece.call_site) return false;
        const std::optional<size_t> end = piece.call_site->end;
        const Exposure* exposure = flow.exposure_in(
            file, candidate.body, end ? piece.call_site->begin : 0, end.value_or(SIZE_MAX));
        if (exposure == nullptr) return false;
        candidate.refusals.push_back(
            {{Severity::Warning,
              exposure->raiser->location,
              fmt::format("on the device this would not set {}", name),
              {{exposure->reader->location, fmt::format("the program may read {} here", name)}},
              "float-environment"},
             end ? piece.function->location : ir::SourceLocation{}});
        return true;
      });
    }
  }
}

}  // namespace

void keep_read_status_on_host(std::vector<ParsedFile>& files) {
  keep_on_host(files, status::error, "errno");
  keep_on_host(files, status::gamma_sign, "signgam");
  keep_on_host(files, status::flags, "the exception flags");
}

}  // namespace heddle::frontend
