#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace a2av {

inline constexpr std::size_t max_hosts = 1'000'000;
inline constexpr std::size_t max_host_name_bytes = 255;

/// The parts of a list between commas or blanks, without looking inside square brackets.
std::vector<std::string_view> host_list_items(std::string_view text);

/// Slurm's notation: "a,n[01-03,7]", "rack[0-1]_blade[0-3]". Leading zeros fix the width.
std::vector<std::string> expand_host_list(std::string_view text);

/// Launchers and maps differ in letter case and in whether they give the domain. This is the same for all.
std::string host_key(std::string_view name);

}  // namespace a2av
