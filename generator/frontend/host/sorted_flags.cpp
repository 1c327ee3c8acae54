#include "generator/frontend/host/sorted_flags.h"

#include <clang/Driver/Options.h>
#include <fmt/core.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/FileSystem.h>

#include <initializer_list>

#include "generator/support/errors.h"

namespace heddle::frontend {
namespace {

using namespace clang::driver::options;
using llvm::opt::Arg;

bool is_any(const Arg& flag, std::initializer_list<ID> options) {
  return llvm::any_of(options, [&](ID it) { return flag.getOption().matches(it); });
}

// The text of a flag that the table lacks, or "".
llvm::StringRef unknown_text(const Arg& flag) {
  return is_any(flag, {OPT_UNKNOWN}) ? flag.getValue() : "";
}

bool names_folder(const Arg& flag) {
  return is_any(flag, {OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter, OPT_iprefix, OPT_isysroot,
                       OPT__sysroot_EQ});
}

bool is_portable(const Arg& flag) {
  // clang-format off
  return names_folder(flag) || is_any(flag, {
      // The preprocessor
      OPT_D, OPT_U, OPT_include, OPT_imacros, OPT_iwithprefix, OPT_iwithprefixbefore, OPT_undef,
      OPT_O_Group, OPT_pthread, OPT_fopenmp, OPT_fno_openmp, OPT_fopenmp_simd,
      OPT_fno_openmp_simd, OPT_fopenacc,
      // The language
      OPT_std_EQ, OPT_ansi, OPT_ftrigraphs, OPT_fms_extensions, OPT_fno_ms_extensions,
      OPT_fchar8__t, OPT_fno_char8__t, OPT_fno_operator_names, OPT_fexec_charset_EQ, OPT_fcommon,
      OPT_fgnu89_inline, OPT_fexceptions, OPT_fno_exceptions, OPT_frtti, OPT_fno_rtti,
      // Types and their layout
      OPT_fsigned_char, OPT_fno_signed_char, OPT_funsigned_char, OPT_fno_unsigned_char,
      OPT_fshort_enums, OPT_fno_short_enums, OPT_fshort_wchar, OPT_fno_short_wchar,
      OPT_fpack_struct, OPT_fpack_struct_EQ, OPT_fno_pack_struct, OPT_mms_bitfields,
      OPT_malign_double, OPT_LongDouble_Group,
      // Arithmetic
      OPT_fwrapv, OPT_fno_wrapv, OPT_fstrict_overflow, OPT_fno_strict_overflow,
      OPT_fstrict_aliasing, OPT_fno_strict_aliasing, OPT_ffast_math, OPT_fno_fast_math,
      OPT_ffinite_math_only, OPT_fno_finite_math_only, OPT_frounding_math, OPT_fno_rounding_math,
      OPT_fsingle_precision_constant, OPT_fno_single_precision_constant, OPT_fexcess_precision_EQ,
      // The machine
      OPT_march_EQ, OPT_m32, OPT_m64, OPT_mx32, OPT_mfpmath_EQ, OPT_m_x86_Features_Group,
  }) || unknown_text(flag).starts_with("-fsso-struct");  // For Clang to refuse: it swaps bytes.
  // clang-format on
}

bool is_clang_only(const Arg& flag) {
  return is_any(
      flag, {OPT_target, OPT_ffp_model_EQ, OPT_ffp_exception_behavior_EQ, OPT_ffp_eval_method_EQ});
}

// Of the -f flags, only those that can name no file, such as a plugin or an output.
bool may_predefine(const Arg& flag) {
  const llvm::StringRef unknown = unknown_text(flag);
  return (is_any(flag, {OPT_f_Group}) && flag.getNumValues() == 0) ||
         (unknown.starts_with("-f") && !unknown.contains('=')) || unknown.starts_with("-m") ||
         is_any(flag,
                {OPT_m_Group, OPT_fsanitize_EQ, OPT_fno_sanitize_EQ, OPT_fgnuc_version_EQ,
                 OPT_fopenmp_version_EQ, OPT_ffp_contract, OPT_fcf_protection_EQ, OPT_stdlib_EQ});
}

std::string as_one_word(const Arg& flag, const Path& folder) {
  if (!unknown_text(flag).empty()) return flag.getValue();
  std::string value = llvm::join(flag.getValues(), ",");
  // A forced include that is not in the build's folder is sought on the search path.
  const bool is_forced = is_any(flag, {OPT_include, OPT_imacros});
  if (is_forced ? llvm::sys::fs::exists((folder / value).string())
                : names_folder(flag) && !value.starts_with('=')) {
    value = folder / value;
  }
  return flag.getOption().getPrefixedName().str() + value;
}

}  // namespace

llvm::opt::InputArgList read_flags(const Words& words) {
  const auto texts = llvm::map_to_vector(words, [](const std::string& it) { return it.c_str(); });
  unsigned lacking = 0;
  unsigned missing_values = 0;
  llvm::opt::InputArgList flags = clang::driver::getDriverOptTable().ParseArgs(
      texts, lacking, missing_values, llvm::opt::Visibility(ClangOption));
  if (missing_values != 0) {
    throw UsageError(fmt::format("the compiler flag '{}' needs a value", words[lacking]));
  }
  return flags;
}

SortedFlags sort_flags(const Words& words, const Path& folder) {
  // What a driver hands on comes after its own flags.
  const llvm::opt::InputArgList given = read_flags(words);
  Words handed_on;
  for (const Arg* flag : given.filtered(OPT_Wp_COMMA, OPT_Xpreprocessor))
    llvm::append_range(handed_on, flag->getValues());
  llvm::append_range(handed_on, given.getAllArgValues(OPT_Xclang));
  const Words all = words + handed_on;
  const llvm::opt::InputArgList flags = read_flags(all);

  if (flags.hasArg(OPT_include_pch) && !flags.hasArg(OPT_include)) {
    throw UsageError(fmt::format("cannot read the precompiled '{}'; name its header with -include",
                                 flags.getLastArgValue(OPT_include_pch).str()));
  }
  SortedFlags sorted;
  for (const Arg* flag : flags) {
    if (is_any(*flag, {OPT_fopenmp_EQ})) {
      sorted.portable.emplace_back("-fopenmp");
    } else if (is_portable(*flag) || is_any(*flag, {OPT_x})) {
      sorted.portable.push_back(as_one_word(*flag, folder));
    } else if (is_clang_only(*flag)) {
      sorted.clang_only.push_back(as_one_word(*flag, folder));
    } else if (may_predefine(*flag)) {
      sorted.host_only.push_back(as_one_word(*flag, folder));
    }
  }
  return sorted;
}

}  // namespace heddle::frontend
