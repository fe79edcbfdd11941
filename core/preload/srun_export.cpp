// With `srun --export=ALL,LD_PRELOAD=x`, srun's own environment goes before the list. Our LD_PRELOAD would
// displace x, and a2av cannot see an srun inside a script. But this library is loaded into that
// srun, and adds x to the environment there.

#include <strings.h>

#include <array>
#include <cstring>
#include <string_view>

namespace a2av::preload {
namespace {

constexpr std::string_view preload_assignment = "LD_PRELOAD=";

/// From srun's manual: the options that take no value, or one only after `=`.
constexpr std::string_view lone_srun_options =
    " -E -H -I -k -K -l -O -Q -s -u -v -X -Z --async --bcast --compress --consolidate-segments --contiguous "
    "--disable-status --exact --exclusive --external-launcher --hold --immediate --kill-on-bad-exit --label "
    "--multi-prog --nice --no-allocate --no-kill --oom-kill-step --overcommit --overlap --oversubscribe "
    "--parsable --preserve-env --propagate --pty --quiet --quit-on-interrupt --reboot --resv-ports "
    "--send-libs --spread-job --spread-segments --stepmgr --test-only --unbuffered --use-min-nodes --verbose "
    "--wait-for-children --x11 -- ";

bool takes_next_word(std::string_view option) {
  if (option.starts_with("--") ? option.find('=') != std::string_view::npos : option.size() != 2)
    return false;
  for (std::size_t at = lone_srun_options.find(option); at != std::string_view::npos;
       at = lone_srun_options.find(option, at + 1)) {
    if (lone_srun_options[at - 1] == ' ' && lone_srun_options[at + option.size()] == ' ') return false;
  }
  return true;
}

char** entry_of(char** environment, std::string_view assignment) {
  for (; *environment != nullptr; ++environment) {
    if (std::string_view(*environment).starts_with(assignment)) return environment;
  }
  return nullptr;
}

/// The list that srun will use, or null.
const char* export_list(char** words, char** environment) {
  const char* list = nullptr;
  for (const std::string_view name : {"SLURM_EXPORT_ENV=", "SRUN_EXPORT_ENV="}) {
    if (char** entry = entry_of(environment, name)) list = *entry + name.size();
  }
  for (; *words != nullptr && **words == '-'; ++words) {
    const std::string_view option = *words;
    if (option.starts_with("--export=")) list = *words + std::strlen("--export=");
    if (option == "--export") list = words[1];
    if (takes_next_word(option) && words[1] != nullptr) ++words;
  }
  return list;
}

/// Empty unless the list has both ALL and a preload.
std::string_view preload_beside_all(const char* list) {
  bool all = false;
  std::string_view preload;
  while (list != nullptr && *list != '\0') {
    const std::size_t length = std::strcspn(list, ",");
    all = all || (length == 3 && strncasecmp(list, "all", length) == 0);
    if (std::string_view(list, length).starts_with(preload_assignment))
      preload = {list + preload_assignment.size(), length - preload_assignment.size()};
    list += length + (list[length] == ',' ? 1 : 0);
  }
  return all ? preload : std::string_view();
}

bool only_ours(const char* preloads) {
  const std::string_view first(preloads, std::strcspn(preloads, ": "));
  return (first.ends_with("liba2av_capture.so") || first.ends_with("liba2av_exchange.so")) &&
         (preloads[first.size()] == '\0' || only_ours(preloads + first.size() + 1));
}

/// It runs before the C library's own constructor, so `environ` and `malloc` are not to be had.
[[gnu::constructor]] void keep_exported_preload(int count, char** words, char** environment) {
  if (count < 1 || environment == nullptr) return;
  const std::string_view program = words[0];
  if (program != "srun" && !program.ends_with("/srun")) return;
  char** entry = entry_of(environment, preload_assignment);
  if (entry == nullptr) return;
  // A preload of the user's own in the environment would have displaced x without us too.
  const std::string_view ours = *entry;
  if (!only_ours(*entry + preload_assignment.size())) return;
  const std::string_view theirs = preload_beside_all(export_list(words + 1, environment));

  static std::array<char, 128 << 10> both;  // the kernel's limit for one variable
  if (theirs.empty() || ours.size() + theirs.size() + 2 > both.size()) return;
  std::memcpy(both.data(), ours.data(), ours.size());
  both[ours.size()] = ':';
  std::memcpy(both.data() + ours.size() + 1, theirs.data(), theirs.size());
  *entry = both.data();
}

}  // namespace
}  // namespace a2av::preload
