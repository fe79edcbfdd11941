#pragma once

#include <array>
#include <string>

#include "core/base/named.hpp"
#include "core/placement/placement.hpp"

namespace a2av {

enum class Launcher { openmpi, slurm, cray };
inline constexpr auto launcher_names = std::to_array<Named<Launcher>>(
    {{"openmpi", Launcher::openmpi}, {"slurm", Launcher::slurm}, {"cray", Launcher::cray}});

/// Cray's file only reorders ranks over nodes that are filled in turn, so those are all the slots it can use.
std::vector<Node> usable_nodes(Launcher launcher, std::vector<Node> nodes, Rank ranks);

/// Only Open MPI's file names cores. The other launchers are told of `cpus_per_rank` on their command line.
std::string launcher_file(Launcher launcher, const Placement& placement, std::span<const Node> nodes,
                          Rank cpus_per_rank = 1);

/// The commands that launch a program with the file at `path`, a line each.
std::string launch_lines(Launcher launcher, const std::string& path, Rank ranks, std::span<const Node> nodes,
                         Rank cpus_per_rank);

/// Any of the three files, or a table of rank and host. It must place each of `ranks` once.
NamedPlacement parse_launcher_file(std::string_view text, std::string_view name, Rank ranks,
                                   std::span<const Node> nodes);

}  // namespace a2av
