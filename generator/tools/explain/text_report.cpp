#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <iterator>
#include <map>
#include <utility>

#include "generator/tools/explain/report.h"

namespace heddle::explain {
namespace {

std::string place_text(const ir::SourceLocation& location) {
  return fmt::format("{}:{}:{}", location.file->name, location.line, location.column);
}

std::string width_text(const AccessSite& site) {
  const std::string width = fmt::format("{} byte{}", site.width, site.width == 1 ? "" : "s");
  return site.bytes == site.width ? width : fmt::format("{} bytes by {}", site.bytes, site.width);
}

class TextWriter {
 public:
  explicit TextWriter(const Report& report) : report_(report) {}

  std::string write() && {
    line("Loops, for {}", report_.target->arch);
    if (report_.loops.empty()) line("\nThere are none.");
    for (const LoopReport& loop : report_.loops) write(loop);
    for (const LauncherReport& launcher : report_.launchers) write(launcher);
    if (!report_.messages.empty()) line("\nMessages\n");
    for (const Diagnostic& message : report_.messages) text_ += render(message);
    if (!report_.summary.empty()) write_summary();
    return std::move(text_);
  }

 private:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  void row(std::string_view label, std::string_view text) { line("    {:9} {}", label, text); }

  void rows(std::string_view label, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) row(&text == &texts.front() ? label : "", text);
  }

  std::string_view source_line(const ir::SourceLocation& location) {
    const auto [lines, is_new] = lines_.try_emplace(location.file.get());
    if (is_new) llvm::StringRef(location.file->text).split(lines->second, '\n');
    const auto at = static_cast<size_t>(location.line - 1);
    return at < lines->second.size() ? lines->second[at].trim() : "";
  }

  void write(const LoopReport& loop) {
    line("\n{}: loop{}{}: {}", place_text(loop.location),
         loop.counter.empty() ? "" : " '" + loop.counter + "'",
         loop.function.empty() ? "" : " in " + loop.function, headline(loop));
    line("  | {}", source_line(loop.location));
    if (loop.verdict != Verdict::Host) line("  {}", describe(loop.runner));
    if (loop.needs_drop_in) line("  {}", drop_in_only);
    for (const Note& note : loop.notes)
      line("  {}{}", note.location.file ? place_text(note.location) + ": " : "", note.message);
  }

  // One thread is so slow that a small share may matter most, so both kinds get their rows.
  void write_summary() {
    constexpr size_t most_rows = 5;
    line("\nSummary, by likely work\n");
    std::array<size_t, 2> counts = {};
    const Change* first = nullptr;
    for (const NestReport& nest : report_.summary) {
      if (++counts.at(nest.change ? 1 : 0) <= most_rows) write(nest);
      if (first == nullptr && nest.change) first = &*nest.change;
    }
    line("\nParallel nests: {} of {}.", counts[0], report_.summary.size());
    if (report_.needs_partial) line("'heddle run' and --drop-in need --partial here.");
    if (first == nullptr) return;
    line("The line to change first is {}:{}", first->location.file->name, first->location.line);
    line("  | {}", source_line(first->location));
    line("  {}", first->advice.empty() ? first->reason : first->advice);
  }

  void write(const NestReport& nest) {
    constexpr size_t most_causes = 3;
    const char* fate = nest.runner == Runner::Threads     ? "parallel"
                       : nest.runner == Runner::OneThread ? "one thread"
                                                          : "on the host";
    line("  {:>4}  {:11}  {}:{} in {}",
         nest.share < 0.01 ? "<1%" : fmt::format("{:.0f}%", 100 * nest.share), fate,
         nest.location.file->name, nest.location.line, nest.function);
    if (const auto& it = nest.change)
      line("{:21}{}:{}: {}", "", it->location.file->name, it->location.line, it->reason);
    const llvm::ArrayRef causes = nest.one_thread_if;
    if (causes.empty()) return;
    line("{:21}one thread if {}{}", "", llvm::join(causes.take_front(most_causes), ", or "),
         causes.size() > most_causes ? ", or another test fails" : "");
  }

  void write(const LauncherReport& launcher) {
    line("\nLauncher {}{}: {}", launcher.name,
         launcher.location.file ? ", from " + place_text(launcher.location) : "",
         describe(launcher.route));
    for (const ir::Caveat& caveat : launcher.caveats) line("  {}", caveat.text);
    const std::vector<std::string> call = describe_call(launcher);
    for (const std::string& it : call) line("{}{}", &it == &call.front() ? "\n  " : "    ", it);
    for (const KernelReport& kernel : launcher.kernels) write(kernel);
  }

  void write(const KernelReport& kernel) {
    line("\n  Kernel {}{}", kernel.name,
         kernel.location.file ? ", from " + place_text(kernel.location) : "");
    if (!kernel.summary.empty()) line("    {}", kernel.summary);
    const LaunchReport& launch = kernel.launch;
    rows("guard", launch.guard);
    rows("when", launch.when);
    row("grid", launch.grid);
    if (report_.target->platform != Platform::Cpu) row("block", describe_block(kernel));
    for (const auto& it : launch.definitions)
      row(&it == &launch.definitions.front() ? "where" : "", it.first + " = " + it.second);
    rows("plan", describe(kernel.plan));
    rows("cost", describe_cost(kernel));
    for (const ir::Remark& it : kernel.rewrites)
      row(it.is_applied ? "applied" : "declined", fmt::format("{} [{}]", it.text, it.pass));
    for (const GlobalAccess& it : kernel.global) {
      const bool is_whole = it.lanes == report_.target->warp_lanes;
      write("global", it.site,
            fmt::format(
                "{}{}", describe(it.sectors),
                is_whole ? "" : fmt::format(" ({} lane{})", it.lanes, it.lanes == 1 ? "" : "s")));
    }
    for (const BankUse& it : kernel.shared) write("shared", it.site, describe(it));
  }

  void write(std::string_view memory, const AccessSite& site, const std::string& figure) {
    row(memory, fmt::format("{} {}", name_of(site.action), site.text));
    row("", fmt::format("  {}; {}", width_text(site), figure));
  }

  const Report& report_;
  std::string text_;
  std::map<const ir::SourceFile*, llvm::SmallVector<llvm::StringRef>> lines_;
};

}  // namespace

std::string as_text(const Report& report) { return TextWriter(report).write(); }

}  // namespace heddle::explain
