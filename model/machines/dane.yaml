# Dane, from times that Amanda Bienz and Shannon Kinkead published (mpi-advance/locality_aware, BSD-3-Clause).
# A platform file of a2av, for `a2av simulate --platform`. It was fitted to:
#   dane.csv: measured 23.2 s, predicted 24.1 s
format_version: 1

# As in MPICH
algorithm: mpich
empty_messages: skipped
throttle: 32
collectives: mpich
eager_limit: 8192
on_node_eager_limit: 0
blocking_eager_limit: 0

measured_nodes: 64
ranks_per_node: 100
call_time: 1.10 us            # a call, before its first message; not pinned down
message_time: 1.19 us         # a core, for each message that it sends or receives
on_node_latency: 476 ns       # an empty message within a node; not pinned down
off_node_latency: 1.08 us     # an empty message through one switch; not pinned down
fault_time: 1.00 us           # a page fault; not pinned down
copy_rate: 9.1 GB/s           # a core, copying to itself; not pinned down
on_node_rate: 1.18 GB/s       # a core, with ranks of its node; not pinned down
off_node_rate: 5.07 GB/s      # a core, with other nodes; not pinned down
link_rate: 12.5 GB/s          # a node's link, in each direction
memory_rate: 872 GB/s         # all copying within a node; not pinned down
two_way_cost: 0.771%          # what traffic takes of a link's other direction; not pinned down
node_message_time: 34.6 ns    # a node's link, for each message
link_loss: 4.01%              # added to bytes, when the nodes that one sends to double
message_loss: 26.3%           # added to a message, when a rank's partners double
further_link_loss: 5.5%       # the first, beyond the measured nodes; from published machines
further_message_loss: 19.3%   # the second, likewise; from published machines
crowding_time: 825 ns         # a message, if its node has thousands under way
collective_factor: 100%       # other collectives, over what their algorithms give; from published machines

# By bytes: how many times as long a message or a collective takes.
size_factors:
  off_node: {4: 0.682, 8: 0.708, 16: 1.11, 32: 1.1, 64: 1.11, 128: 1.02, 256: 0.995, 512: 1.03, 1024: 1.11, 2048: 1.15, 4096: 1.22, 8192: 1.34, 16384: 1.23, 32768: 1.05, 65536: 0.988}
  alltoall: {4: 0.949, 8: 0.833, 16: 1.07, 32: 1.03, 64: 1.07, 128: 0.996, 256: 0.988, 512: 0.948, 1024: 1.37, 2048: 3.82, 4096: 0.994, 8192: 1.01, 16384: 1.07, 32768: 1, 65536: 0.956}

# A prediction's range is what these sets give, widened by the model's error.
# They fit about as well. Their times and rates are factors on those above.
error: 17.7%
alternatives:
  - {fault_time: 0.25, further_link_loss: 0.109, further_message_loss: 0.0176, crowding_time: 0.001, collective_factor: 0.5}
  - {fault_time: 4, further_link_loss: 5.36, further_message_loss: 8.04, crowding_time: 3, collective_factor: 2}
  - {call_time: 4.48, message_time: 0.993, off_node_latency: 1.01, on_node_rate: 0.992, off_node_rate: 1.01, memory_rate: 1.01}
  - {on_node_latency: 4.48, memory_rate: 1.01}
  - {call_time: 0.995, on_node_rate: 0.994, off_node_rate: 0.223, memory_rate: 1.01}
  - {memory_rate: 4.48}
  - {link_rate: 1.01, two_way_cost: 4.48}
  - {link_rate: 0.987, two_way_cost: 0.223}
  - {on_node_latency: 0.223, memory_rate: 0.989}
  - {call_time: 1.01, on_node_rate: 1.01, off_node_rate: 4.48, memory_rate: 0.989}
  - {link_loss: 0.223}
  - {call_time: 0.223, message_time: 1.01, off_node_latency: 0.991, on_node_rate: 1.01, off_node_rate: 0.994, memory_rate: 0.987}
  - {call_time: 0.977, message_time: 1.05, on_node_latency: 1.01, off_node_latency: 0.927, copy_rate: 1.02, on_node_rate: 2.47, off_node_rate: 1.02, link_rate: 0.978, memory_rate: 0.844, node_message_time: 0.977, link_loss: 1.03, message_loss: 1.01}
  - {call_time: 1.02, message_time: 0.959, on_node_latency: 0.992, off_node_latency: 1.07, copy_rate: 0.981, on_node_rate: 0.442, off_node_rate: 0.984, link_rate: 1.02, memory_rate: 1.17, node_message_time: 1.02, link_loss: 0.976, message_loss: 0.99}
  - {copy_rate: 2.16, memory_rate: 0.644}
  - {off_node_latency: 0.509}
  - {call_time: 0.989, message_time: 1.01, on_node_rate: 1.03, off_node_rate: 1.01, link_rate: 1.05, memory_rate: 0.941, node_message_time: 1.02, link_loss: 1.78, message_loss: 0.963}
  - {copy_rate: 0.603}
  - {memory_rate: 0.612}
  - {call_time: 1.06, message_time: 0.849, on_node_latency: 1.03, off_node_latency: 1.52, on_node_rate: 0.848, off_node_rate: 1.03, memory_rate: 1.02, two_way_cost: 0.995, node_message_time: 1.02, link_loss: 0.992, message_loss: 0.984}
  - {crowding_time: 0.725}
  - {call_time: 0.92, message_time: 1.17, on_node_latency: 0.972, off_node_latency: 0.734, on_node_rate: 1.21, off_node_rate: 1.01, memory_rate: 0.98, node_message_time: 0.99, link_loss: 1.05, message_loss: 0.995}
  - {message_time: 0.763}
  - {crowding_time: 1.27}
  - {on_node_rate: 1.13, off_node_rate: 0.994, link_rate: 0.962, memory_rate: 1.04, two_way_cost: 0.809, node_message_time: 0.972, link_loss: 0.797, message_loss: 1.03}
  - {call_time: 0.964, message_time: 1.01, off_node_latency: 1.03, copy_rate: 1.01, on_node_rate: 0.955, off_node_rate: 1.02, link_rate: 1.02, memory_rate: 0.99, node_message_time: 1.18, link_loss: 1.16, message_loss: 0.82}
  - {link_rate: 1.2}
  - {call_time: 0.98, message_time: 0.99, off_node_latency: 1.03, on_node_rate: 0.906, off_node_rate: 1.01, link_rate: 1.02, node_message_time: 1.17, link_loss: 1.08, message_loss: 0.848}
  - {node_message_time: 0.868}
  - {call_time: 1.02, off_node_latency: 0.988, on_node_rate: 1.02, off_node_rate: 0.992, link_rate: 0.991, node_message_time: 0.935, link_loss: 0.942, message_loss: 1.08}
