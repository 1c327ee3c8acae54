// What the functions of the C library and of MPI do to the caller's memory.
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "generator/frontend/host_code/summarizer.h"

namespace heddle::frontend {
namespace {

// A rule is a letter, the number of an argument, and for some a size: the product of the arguments
// that follow, where `m3` is the size of MPI's type in argument 3. With no size it is the pointer's
// own target, and `?` is all the rest of its object.
//
//   r reads   w may write   k overwrites   t reads a string   f frees   g regrows
//   F uses a stream   p prints that argument and all later   s scans into them   v prints by format
//   P posts a receive, whose request is the last argument   S notes a send's   O ends those
//
// A word stands for its step. `new` and `heap` give fresh memory, filled or not. `=0` returns that
// argument, and `own` the library's memory.
struct Entry {
  const char *names, *rules;
};

constexpr Entry entries[] = {
    {"rand srand random srandom drand48 srand48 lrand48 mrand48 abs labs llabs div ldiv toupper "
     "tolower isalpha isdigit isalnum isspace isprint isupper islower ispunct isxdigit iscntrl "
     "isgraph getpid sysconf getpagesize difftime fileno feof ferror clearerr ftell ftello isatty "
     "omp_get_thread_num omp_get_num_threads omp_get_max_threads omp_get_num_procs "
     "omp_set_num_threads va_start va_end va_copy prefetch unreachable assume alloca",
     ""},
    {"__errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc strerror", "own"},
    {"getenv", "t0 own"},
    {"localtime gmtime ctime asctime", "r0 own"},
    {"expect expect_with_probability assume_aligned launder addressof __addressof move forward "
     "move_if_noexcept as_const",
     "=0"},
    {"exit _exit _Exit quick_exit abort trap __assert_fail", "maybe"},
    {"malloc aligned_alloc memalign valloc", "heap"},
    {"calloc", "new"},
    {"strdup", "t0 new"},
    {"posix_memalign", "w0"},
    {"realloc", "g0 new"},
    {"free", "f0"},
    {"memcpy memmove", "r1*2 k0*2 =0"},
    {"memset", "k0*2 =0"},
    {"bzero", "k0*1"},
    {"memcmp bcmp", "r0*2 r1*2"},
    {"memchr strnlen", "r0?"},
    {"strlen atoi atol atoll atof strchr strrchr", "t0"},
    {"strcmp strcasecmp strstr strspn strcspn", "t0 t1"},
    {"strncmp", "r0*2 r1*2"},
    {"strcpy strcat", "t1 w0? =0"},
    {"strncpy", "r1*2 w0*2 =0"},
    {"strtol strtoul strtoll strtoull strtod strtof", "t0 w1"},
    {"frexp frexpf modf modff", "w1"},
    {"remquo remquof", "w2"},
    {"rand_r", "w0"},
    {"sincos sincosf", "w1 w2"},
    {"add_overflow sub_overflow mul_overflow", "w2"},
    {"clock omp_get_wtime MPI_Wtime", "clock"},
    {"time gettimeofday timespec_get times", "clock w0"},
    {"clock_gettime getrusage", "clock w1"},
    {"putchar", "io"},
    {"puts perror", "io t0"},
    {"printf", "io p0"},
    {"vprintf", "io v0"},
    {"fprintf", "F0 p1"},
    {"vfprintf", "F0 v1"},
    {"sprintf", "p1 w0?"},
    {"snprintf", "p2 w0*1"},
    {"vsnprintf", "v2 w0*1"},
    {"sscanf", "t0 t1 s2"},
    {"scanf", "io signal t0 s1"},
    {"fscanf", "F0 t1 s2"},
    {"fputs", "t0 F1"},
    {"fputc putc", "F1"},
    {"fflush fclose fgetc getc fseek fseeko rewind", "F0"},
    {"fgets", "w0*1 F2"},
    {"fwrite", "r0*1*2 F3"},
    {"fread", "w0*1*2 F3"},
    {"fopen", "t0 t1 io signal own"},
    {"tmpfile", "io own"},
    {"open access remove unlink mkdir", "t0 io signal"},
    {"rename", "t0 t1 io signal"},
    {"close lseek fsync sleep usleep", "io signal"},
    {"write pwrite", "r1*2 io signal"},
    {"read pread", "w1*2 io signal"},
    {"pthread_mutex_lock pthread_mutex_unlock", "signal w0"},
    {"MPI_Comm_rank MPI_Comm_size", "mpi w1"},
    {"MPI_Barrier", "mpi clock"},
    {"MPI_Send MPI_Ssend", "mpi r0*1*m2"},
    {"MPI_Isend MPI_Issend", "mpi r0*1*m2 S6 w6"},
    {"MPI_Recv", "mpi w0*1*m2 w6"},
    {"MPI_Irecv", "mpi P0*1*m2 w6"},
    {"MPI_Wait", "mpi O0 w0 w1"},
    {"MPI_Waitall", "mpi O1*0*x w1*0*x w2*0*x"},
    {"MPI_Sendrecv", "mpi r0*1*m2 w5*6*m7 w11"},
    {"MPI_Sendrecv_replace", "mpi w0*1*m2 w8"},
    {"MPI_Bcast", "mpi w0*1*m2"},
    {"MPI_Reduce MPI_Allreduce", "mpi r0*2*m3 w1*2*m3"},
};

std::optional<llvm::StringRef> rules_for(llvm::StringRef name) {
  static const auto table = [] {
    llvm::StringMap<llvm::StringRef> rules;
    for (const Entry& entry : entries) {
      for (const llvm::StringRef each : llvm::split(entry.names, ' ')) rules[each] = entry.rules;
    }
    return rules;
  }();
  name.consume_front("__builtin_");
  const auto found = table.find(name);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

// By the macro that the user wrote, since each library spells its value otherwise.
Term bytes_of_mpi_type(const clang::Expr& argument, const clang::ASTContext& context) {
  static const llvm::StringMap<int64_t> sizes = {
      {"MPI_BYTE", 1},   {"MPI_CHAR", 1},      {"MPI_UNSIGNED_CHAR", 1}, {"MPI_SHORT", 2},
      {"MPI_INT", 4},    {"MPI_UNSIGNED", 4},  {"MPI_FLOAT", 4},         {"MPI_INT32_T", 4},
      {"MPI_LONG", 8},   {"MPI_LONG_LONG", 8}, {"MPI_UNSIGNED_LONG", 8}, {"MPI_INT64_T", 8},
      {"MPI_DOUBLE", 8}, {"MPI_UINT64_T", 8},  {"MPI_UINT32_T", 4},      {"MPI_DOUBLE_INT", 16}};
  const clang::SourceManager& sources = context.getSourceManager();
  const auto size_at = [&](clang::SourceLocation at) -> int64_t {
    for (; at.isMacroID(); at = sources.getImmediateMacroCallerLoc(at)) {
      const auto name = clang::Lexer::getImmediateMacroName(at, sources, context.getLangOpts());
      if (const int64_t bytes = sizes.lookup(name)) return bytes;
    }
    return 0;
  };
  const int64_t bytes = size_at(argument.getBeginLoc());
  const bool is_whole = !holds(&argument, [](const clang::Stmt& it) {
    return isa<clang::AbstractConditionalOperator, clang::BinaryOperator>(it);
  });
  return bytes != 0 && is_whole ? Term::of(bytes) : Term{};
}

bool points_to_text(clang::QualType type) {
  return type->isPointerType() && type->getPointeeType()->isCharType();
}

}  // namespace

std::optional<Summarizer::Value> Summarizer::call_c_library(const clang::FunctionDecl& callee,
                                                            Arguments arguments,
                                                            const std::vector<Value>& values) {
  const unsigned builtin = callee.getBuiltinID();
  if (callee.getIdentifier() == nullptr ||
      (callee.hasBody() && !is_in_system_header(*callee.getDefinition())))
    return std::nullopt;
  const llvm::StringRef name = callee.getName();
  const bool is_of_library =
      builtin != 0 || name.starts_with("MPI_") ||
      (callee.isExternC() && is_in_system_header(*callee.getCanonicalDecl()));
  if (!is_of_library) return std::nullopt;
  if (name == "qsort" || name == "bsearch") return call_with_order(arguments, values);
  if (const auto rules = rules_for(name)) {
    const Value value = obey(*rules, arguments, values);
    if (!name.ends_with("abs")) return value;
    const Term number = values.front().offset;
    return Value{script_.selected(script_.apply("<", number, Term::of(0)),
                                  script_.apply("-", Term::of(0), number), number)};
  }
  const clang::Builtin::Context& builtins = context_.BuiltinInfo;
  const bool is_arithmetic =
      callee.hasAttr<clang::ConstAttr>() ||
      (builtin != 0 && (builtins.isConst(builtin) || builtins.isConstWithoutExceptions(builtin) ||
                        builtins.isConstWithoutErrnoAndExceptions(builtin))) ||
      (builtin != 0 && llvm::StringRef(builtins.getHeaderName(builtin)) == "math.h");
  const bool takes_numbers = llvm::all_of(arguments, [](const clang::Expr* it) {
    return it->getType()->isArithmeticType() || isa<clang::StringLiteral>(it->IgnoreImpCasts());
  });
  return is_arithmetic && takes_numbers ? std::optional(Value{}) : std::nullopt;
}

// qsort, or bsearch, which has a key before the same arguments.
std::optional<Summarizer::Value> Summarizer::call_with_order(Arguments arguments,
                                                             const std::vector<Value>& values) {
  const auto* named = dyn_cast<clang::DeclRefExpr>(arguments.back()->IgnoreParenCasts());
  const auto* order = named != nullptr ? dyn_cast<clang::FunctionDecl>(named->getDecl()) : nullptr;
  if (order == nullptr) return std::nullopt;
  const size_t at = values.size() - 4;
  const Term last = script_.apply("-", as_number(values[at + 1]), Term::of(1));
  const Value any = moved(values[at], script_.apply("*", script_.apply("..", Term::of(0), last),
                                                    as_number(values[at + 2])));
  repeat([&] {
    obey(at == 0 ? "w0*1*2" : "r1*2*3", arguments, values);
    call_function(*order, {}, {at == 0 ? any : values.front(), any}, {}, 0);
  });
  return Value{};
}

Summarizer::Value Summarizer::obey(llvm::StringRef rules, Arguments arguments,
                                   const std::vector<Value>& values) {
  Value result;
  for (llvm::StringRef rule : llvm::split(rules, ' ')) {
    const llvm::StringRef word = rule;
    size_t at = 0;
    if (rule = rule.substr(1); rule.consumeInteger(10, at)) {
      summary_.has_io |= word == "io" || word == "mpi";
      if (word == "own") result = library_;
      if (word == "new" || word == "heap") result = new_object(Home::Heap);
      for (const char* it : {"new", "clock", "signal", "maybe"}) {
        if (word == it) step(it);
      }
      if (word == "mpi") step("ranks");
      summary_.is_urgent |= word == "mpi";
      continue;
    }
    if (at >= values.size()) continue;
    const auto bytes = [&] { return size_by_rule(rule, *arguments[at], arguments, values); };
    // A derived type of MPI's may lie anywhere around its address.
    const Value address = rule.contains('m') && !bytes().is_known() ? Value{} : values[at];
    if (word.front() != '=' && address == Value{Term::of(0)}) continue;
    switch (word.front()) {
      case '=': result = address; break;
      case 'r': touch("read", address, bytes()); break;
      case 'w': touch("write", address, bytes()); break;
      case 'k': touch("kill", address, bytes()); break;
      case 't': read_text(address); break;
      case 'f': release("free", address); break;
      case 'g': release("move", address); break;
      case 'F': use_stream(*arguments[at], address); break;
      case 'v':
        read_text(address);
        if (!is_in(address, Home::Library)) step("vprint", {as_number(address)});
        if (is_in(address, Home::Library)) touch("read", {}, {});
        break;
      case 'O':
        step("over", {as_number(address), bytes(), size_by_rule("", *arguments[at], {}, {})});
        summary_.may_call_unseen = true;
        break;
      case 'S': step("listen", {Term::of(0), Term::of(0), as_number(address)}); break;
      case 'P':
        touch("write", address, bytes());
        step("listen", {as_number(address), bytes(), as_number(values.back())});
        break;
      default:
        for (const auto& [argument, value] : llvm::drop_begin(llvm::zip(arguments, values), at)) {
          const Type type = argument->getType();
          if (word.front() == 'p' && points_to_text(type)) {
            read_text(value);
          } else if (type->isPointerType() && !type->isVoidPointerType()) {
            touch("write", value, size_by_rule(points_to_text(type) ? "?" : "", *argument, {}, {}));
          }
        }
    }
  }
  return result;
}

Term Summarizer::size_by_rule(llvm::StringRef rule, const clang::Expr& pointer, Arguments arguments,
                              const std::vector<Value>& values) {
  const Type type = pointer.getType();
  const Type written = pointer.IgnoreParenImpCasts()->getType();
  if (rule == "?") return has_true_length(pointer) ? bytes_of(written) : Term{};
  if (!type->isPointerType()) return {};
  if (rule.empty()) return bytes_of(type->getPointeeType());
  Term bytes = Term::of(1);
  for (llvm::StringRef factor : llvm::split(rule.drop_front(), '*')) {
    const bool is_type = factor.consume_front("m");
    size_t at = 0;
    const Term size = factor.getAsInteger(10, at) ? bytes_of(type->getPointeeType())
                      : at >= values.size()       ? Term{}
                      : is_type                   ? bytes_of_mpi_type(*arguments[at], context_)
                                                  : as_number(values[at]);
    bytes = script_.apply("*", bytes, size);
  }
  return bytes;
}

void Summarizer::read_text(const Value& address) {
  const Term start = as_number(address);
  const bool is_quiet = address.object && objects_[*address.object].is_quiet;
  if (is_quiet || !start.is_known() || start.is_range) return touch("read", address, {});
  step("text", {start});
}

void Summarizer::use_stream(const clang::Expr& stream, const Value& address) {
  const clang::VarDecl* variable = variable_named(stream.IgnoreParenImpCasts());
  summary_.has_io = true;
  if (variable != nullptr && llvm::is_contained({"stdout", "stderr"}, variable->getName())) return;
  step("signal");
  if (!is_in(address, Home::Library)) may_be_unseen("file", address);
}

}  // namespace heddle::frontend
