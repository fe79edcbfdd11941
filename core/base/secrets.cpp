#include "core/base/secrets.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>

namespace a2av {
namespace {

constexpr std::string_view hidden_mark = "hidden:";
constexpr std::string_view capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view small_letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view digits = "0123456789";

// Each list has a space before and after every entry.

/// A tuning setting is one of these, in any letter case.
constexpr std::string_view whole_names =
    " A2AV_EXCHANGE GLIBC_TUNABLES OMP_NUM_THREADS OMP_PLACES OMP_PROC_BIND OMPI_MCA_BTL OMPI_MCA_COLL "
    "OMPI_MCA_MTL "
    "OMPI_MCA_OSC OMPI_MCA_PML OMPI_MCA_SMSC ";
/// Or else it is of one of these libraries, and has one of the words that follow.
constexpr auto library_prefixes =
    std::to_array<std::string_view>({"OMPI_MCA_", "MPIR_CVAR_", "MPICH_", "I_MPI_", "MV2_", "MVP_", "UCX_",
                                     "UCC_", "HCOLL_", "FI_", "PSM2_", "PSM3_", "MALLOC_"});
constexpr std::string_view tuning_words =
    " ADJUST AFFINITY ALGORITHM ALLTOALL ALLTOALLV ARENA BINDING CACHE CMA COUNT CUDA DEVICES DISABLE EAGER "
    "ENABLE ENABLED "
    "EXCLUDE FABRICS GPU IFACE IDLE INCLUDE LIMIT MAX MECHANISM MIN MMAP MODE NETMOD NOLOCAL NUM OFF OFFLOAD "
    "PIN PINNED "
    "POLICY PRIORITY PROTO PROTOCOL PROVIDER RAILS RNDV RULES SCHEME SEGMENTSIZE SHM SIZE THRESH THRESHOLD "
    "THROTTLE TLS TRIM "
    "TUNE ZCOPY ";
/// And none of these anywhere.
constexpr auto secret_parts =
    std::to_array<std::string_view>({"AUTH", "CRED", "KEY", "PASS", "SECRET", "TOKEN"});

constexpr std::string_view placing_options =
    " bind-to C constraint cpu-bind cpu_bind distribution exclude f F H hint host hostfile hostlist hosts "
    "iface launcher m "
    "machinefile map-by mpi nodefile nodelist p partition rank-by rankfile rf w ";
constexpr std::string_view parameter_options = " gmca mca omca ";
/// A variable's name follows, and perhaps its value.
constexpr std::string_view variable_options = " env genv x ";
constexpr std::string_view programs =
    " : apptainer aprun env exec flux jsrun mpiexec mpirun nice numactl orterun prterun run salloc "
    "singularity srun "
    "taskset time timeout {nodes} {ranks} ALL NONE ";

bool has_entry(std::string_view list, std::string_view entry) {
  return !entry.empty() && entry.find(' ') == std::string_view::npos &&
         list.find(" " + std::string(entry) + " ") != std::string_view::npos;
}

bool has_only(std::string_view text, const std::string& letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}
bool is_small_number(std::string_view text) {
  return text.size() <= 7 && has_only(text, std::string(digits) + ".,:-");
}
bool is_name(std::string_view text) {
  return !text.empty() &&
         has_only(text, std::string(capitals) + std::string(small_letters) + std::string(digits) + "_");
}

std::string hidden(std::string_view value) {
  if (value.empty() || (value.starts_with(hidden_mark) && value.size() == hidden_mark.size() + 4))
    return std::string(value);
  std::uint32_t hash = 0x811C9DC5;  // FNV-1a, which is the same in every release
  for (const char c : value) hash = (hash ^ static_cast<unsigned char>(c)) * 0x01000193;
  std::array<char, 5> text{};
  std::snprintf(text.data(), text.size(), "%04x", (hash >> 16 ^ hash) & 0xFFFF);
  return std::string(hidden_mark) + text.data();
}

bool is_tuning_setting(std::string name) {
  for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  if (has_entry(whole_names, name)) return true;
  if (std::ranges::none_of(library_prefixes,
                           [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
      std::ranges::any_of(secret_parts,
                          [&](std::string_view part) { return name.find(part) != std::string::npos; }))
    return false;
  for (std::size_t first = 0; first < name.size();) {
    const std::size_t end = std::min(name.find('_', first), name.size());
    if (has_entry(tuning_words, std::string_view(name).substr(first, end - first))) return true;
    first = end + 1;
  }
  return false;
}

std::string shown_word(std::string_view word, bool keeps_files) {
  const std::size_t equals = word.find('=');
  if (is_small_number(word) ||
      has_entry(programs, word.substr(0, word.starts_with("mpi") ? word.find('.') : word.size())) ||
      (equals == std::string_view::npos &&
       (word.starts_with('/') || word.starts_with("./") || word.starts_with("../")) &&
       word.find(' ') == std::string_view::npos) ||
      (keeps_files && access(std::string(word).c_str(), F_OK) == 0))
    return std::string(word);
  const std::size_t comma = word.find(',');
  if (comma < equals && has_entry(programs, word.substr(0, comma)))
    return std::string(word.substr(0, comma + 1)) + shown_word(word.substr(comma + 1), keeps_files);
  // What is padded with = is no assignment.
  if (equals == std::string_view::npos || !is_name(word.substr(0, equals)) ||
      word.find_first_not_of('=', equals) == std::string_view::npos)
    return hidden(word);
  return std::string(word.substr(0, equals + 1)) +
         shown_value(word.substr(0, equals), word.substr(equals + 1));
}

/// Empty unless the word starts as an option does. A short one may have its value attached.
std::string_view option_in(std::string_view word) {
  if (!word.starts_with('-') || is_small_number(word)) return {};
  const std::string_view option = word.substr(0, word.find('='));
  const bool is_plain = option.size() <= 32 && has_only(option, std::string(small_letters) + "-_");
  return is_plain ? option : word.substr(0, 2);
}

std::vector<std::string> shown_words(std::span<const std::string> words, bool is_launch_line) {
  std::vector<std::string> shown;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    const std::string_view option = option_in(word);
    if (option.empty()) {
      const bool is_program = at == 0 && word.find('=') == std::string_view::npos;
      // As in `gmx_mpi mdrun`. After an option it would be that one's value.
      const bool is_subcommand = !is_launch_line && at == 1 && word.size() <= 24 &&
                                 has_only(word, std::string(small_letters) + "_-");
      shown.push_back(is_program || is_subcommand ? words[at] : shown_word(word, !is_launch_line));
      continue;
    }
    const std::string_view name =
        is_launch_line ? option.substr(std::min(option.find_first_not_of('-'), option.size())) : "";
    const std::size_t value_at = option.size() + (word.substr(option.size()).starts_with('=') ? 1 : 0);
    const bool places = has_entry(placing_options, name);
    shown.push_back(places ? words[at]
                           : std::string(word.substr(0, value_at)) +
                                 shown_word(word.substr(value_at), !is_launch_line));
    const bool is_parameter = has_entry(parameter_options, name);
    if (word.size() > option.size() || at + 1 == words.size() ||
        !(places || ((is_parameter || has_entry(variable_options, name)) && is_name(words[at + 1]))))
      continue;
    shown.push_back(words[++at]);
    if (!places && name != "x" && at + 1 < words.size()) {
      shown.push_back(shown_value((is_parameter ? "OMPI_MCA_" : "") + words[at], words[at + 1]));
      ++at;
    }
  }
  return shown;
}

}  // namespace

std::string shown_value(std::string_view name, std::string_view value) {
  // Slurm's --export lists further variables after a comma.
  const std::size_t comma = value.find(',');
  const bool lists_more = comma != std::string_view::npos && value.find('=', comma) != std::string_view::npos;
  return value == "0" || value == "1" || (is_tuning_setting(std::string(name)) && !lists_more)
             ? std::string(value)
             : hidden(value);
}

std::vector<std::string> shown_launch_line(std::span<const std::string> words) {
  return shown_words(words, true);
}
std::vector<std::string> shown_command(std::span<const std::string> words) {
  return shown_words(words, false);
}

}  // namespace a2av
