#pragma once

#include "placement/fabric/flags.hpp"

namespace a2av::replay {

/// Shared with `a2av simulate`, which passes its words on, and has --help even where SimGrid is absent.
inline Usage simulation_usage() {
  return {
      "a2av simulate TRACE --fabric FILE [options]",
      "Predicts a result for a cluster that you do not have, on SimGrid's SMPI. Each pattern runs once, "
      "with\n"
      "all ranks arriving together. Only the network is modelled: no caches, copies or computing.",
      "a2av simulate wrf.a2av --fabric fat-tree:8x8,spines=4,rate=100Gbit/s --ranks-per-node 40 -o "
      "results/planned",
      {{"fabric", "FILE", "a SimGrid platform (XML), or any map or shape that `a2av place` reads"},
       name_map_flag(),
       {"ranks", "LIST",
        "rescale the trace to these rank counts. Several give a result each, in FOLDER/RANKS"},
       {"keep-shares", "", "with --ranks: keep the shares of bytes that go to self and off-node"},
       {"ranks-per-node", "N", "ranks on each node (default for a SimGrid platform: its cores)"},
       {"hosts", "FILE-or-LIST", "which of the fabric's hosts to use (default: the first ones)"},
       {"link-rate", "RATE", "of a host's link, such as 100Gbit/s, for a map that has no rates"},
       {"latency", "TIME", "of each link (default: the shape's, or 1us)"},
       {"node-rate", "RATE", "of each message within a node (default: 100GB/s)"},
       {"algorithm", "NAME", "SimGrid's MPI_Alltoallv algorithm (default: ring)"},
       {"exchange", "LIST", "as for a2av-replay, without neighbor and ompi-* (default: alltoallv)"},
       {"placement", "LIST", "policies or files, as for `a2av place` (default: launched, which is packed)"},
       {"scale-bytes", "F", "multiply every message by F"},
       {"seed", "N", "for random and optimised (default: 1)"},
       {"output,o", "FOLDER", "the result (default: results/TRACE-DATE-TIME)"},
       {"force", "", "replace a result in that folder"},
       {"label", "NAME", "the platform's name (default: the end of the folder's path)"}}};
}

}  // namespace a2av::replay
