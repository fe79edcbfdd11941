# ARCHER2, from OSU times that Andy Turner, William Lucas and others at EPCC published
# (ARCHER2-HPC/performance_ofi-ucx, CC0).
# A platform file of a2av, for `a2av simulate --platform`. It was fitted to:
#   archer2-ofi.csv: measured 79.4 s, predicted 80.0 s
format_version: 1

# As in Cray MPICH 8.1.9 OFI
algorithm: mpich
empty_messages: skipped
throttle: 8
collectives: vendor
eager_limit: 8192
on_node_eager_limit: 0
blocking_eager_limit: 0

measured_nodes: 128
ranks_per_node: 128
call_time: 800 ns             # a call, before its first message; not pinned down
message_time: 419 ns          # a core, for each message that it sends or receives
on_node_latency: 251 ns       # an empty message within a node; not pinned down
off_node_latency: 3.67 us     # an empty message through one switch
fault_time: 1.00 us           # a page fault; not pinned down
copy_rate: 5 GB/s             # a core, copying to itself; not pinned down
on_node_rate: 672 MB/s        # a core, with ranks of its node
off_node_rate: 5.61 GB/s      # a core, with other nodes; not pinned down
link_rate: 25 GB/s            # a node's link, in each direction
memory_rate: 83.5 GB/s        # all copying within a node
two_way_cost: 0.801%          # what traffic takes of a link's other direction; not pinned down
node_message_time: 8.18 ns    # a node's link, for each message; not pinned down
link_loss: 0.678%             # added to bytes, when the nodes that one sends to double
message_loss: 35.4%           # added to a message, when a rank's partners double
further_link_loss: 4.67%      # the first, beyond the measured nodes; from published machines
further_message_loss: 21.6%   # the second, likewise; from published machines
crowding_time: 500 ns         # a message, if its node has thousands under way; from published machines
collective_factor: 100%       # other collectives, over what their algorithms give; from published machines

# By bytes: how many times as long a message or a collective takes.
size_factors:
  on_node: {1: 1.05, 2: 1.02, 4: 1.01, 8: 0.983, 16: 1, 32: 0.967, 64: 0.968, 128: 0.904, 256: 0.927, 512: 0.91, 1024: 1.08, 2048: 1.24, 4096: 1.38, 8192: 0.989, 16384: 0.784, 32768: 0.85, 65536: 1.06, 131072: 1.05, 262144: 1.06, 524288: 1.06, 1048576: 1.07}
  off_node: {1: 1.54, 2: 1.51, 4: 1.54, 8: 1.52, 16: 1.59, 32: 1.58, 64: 1.58, 128: 1.59, 256: 1.56, 512: 1.41, 1024: 1.2, 2048: 1.16, 4096: 1.26, 8192: 1.15, 16384: 1.11, 32768: 1.15, 65536: 1.04, 131072: 1.04, 262144: 1.06, 524288: 1.12, 1048576: 1.1}
  allgather: {1: 0.944, 2: 1.19, 4: 1.89, 8: 2.37, 16: 2.54, 32: 2.34, 64: 2.14, 128: 2.04, 256: 1.93, 512: 1.81, 1024: 1.66, 2048: 1.6, 4096: 1.65, 8192: 0.62, 16384: 0.623, 32768: 0.614, 65536: 0.623, 131072: 0.624, 262144: 0.617, 524288: 0.612, 1048576: 0.598}
  allgatherv: {1: 4.57, 2: 5.13, 4: 5.42, 8: 5.39, 16: 5.24, 32: 3.33, 64: 2.64, 128: 2.29, 256: 2.14, 512: 1.95, 1024: 1.77, 2048: 1.74, 4096: 1.81, 8192: 0.62, 16384: 0.623, 32768: 0.613, 65536: 0.623, 131072: 0.624, 262144: 0.617, 524288: 0.611, 1048576: 0.597}
  allreduce: {4: 0.525, 8: 0.489, 16: 0.532, 32: 0.537, 64: 0.58, 128: 0.647, 256: 0.734, 512: 1.73, 1024: 1.92, 2048: 3.05, 4096: 2.15, 8192: 3.09, 16384: 4.36, 32768: 4.02, 65536: 0.721, 131072: 0.568, 262144: 0.508, 524288: 0.448, 1048576: 0.497}
  alltoall: {1: 0.102, 2: 0.103, 4: 0.105, 8: 0.124, 16: 0.171, 32: 0.27, 64: 0.382, 128: 0.501, 256: 0.544, 512: 0.802, 1024: 0.861, 2048: 0.881, 4096: 0.814, 8192: 0.852, 16384: 0.907, 32768: 0.894, 65536: 0.999, 131072: 1, 262144: 1.01, 524288: 0.994, 1048576: 0.999}

# A prediction's range is what these sets give, widened by the model's error.
# They fit about as well. Their times and rates are factors on those above.
error: 14.8%
alternatives:
  - {fault_time: 0.25, further_link_loss: 0.128, further_message_loss: 0.0157, crowding_time: 0.001, collective_factor: 0.5}
  - {fault_time: 4, further_link_loss: 6.14, further_message_loss: 7.3, crowding_time: 3, collective_factor: 2}
  - {call_time: 4.48, on_node_latency: 0.806}
  - {call_time: 1.26, message_time: 1.06, on_node_latency: 0.223, off_node_latency: 0.926, link_loss: 1.04, message_loss: 0.992}
  - {copy_rate: 4.48}
  - {off_node_latency: 1.01, off_node_rate: 4.48, node_message_time: 1.01, link_loss: 0.994}
  - {link_rate: 1.01, two_way_cost: 4.48}
  - {call_time: 0.223, on_node_latency: 1.24}
  - {copy_rate: 0.223}
  - {off_node_latency: 0.987, off_node_rate: 0.223, node_message_time: 0.993, link_loss: 1.01}
  - {link_rate: 0.986, two_way_cost: 0.223}
  - {call_time: 1.09, message_time: 0.866, on_node_latency: 3.89, off_node_latency: 1.22, on_node_rate: 0.972, off_node_rate: 1.01, memory_rate: 1.02, node_message_time: 0.989, link_loss: 0.926, message_loss: 1.02}
  - {on_node_latency: 1.02, link_rate: 0.979, node_message_time: 1.01, link_loss: 0.264}
  - {call_time: 0.823, message_time: 0.951, on_node_latency: 3.58, off_node_latency: 1.07, link_loss: 0.971, message_loss: 1.01}
  - {on_node_latency: 0.986, link_rate: 1.02, node_message_time: 0.994, link_loss: 2.77}
  - {call_time: 0.94, message_time: 1.11, on_node_latency: 0.369, off_node_latency: 0.867, on_node_rate: 1.02, off_node_rate: 0.992, memory_rate: 0.985, node_message_time: 1.01, link_loss: 1.06, message_loss: 0.987}
  - {node_message_time: 0.382}
  - {call_time: 0.984, message_time: 0.915, on_node_latency: 2.22, off_node_latency: 1.22, on_node_rate: 0.984, off_node_rate: 1.16, memory_rate: 1.01, node_message_time: 1.01, link_loss: 1.06, message_loss: 0.987}
  - {on_node_latency: 1.01, off_node_rate: 0.994, link_rate: 0.972, two_way_cost: 0.762, node_message_time: 0.987, link_loss: 0.492}
  - {off_node_latency: 0.689}
  - {message_loss: 0.751}
  - {call_time: 1.08, message_time: 0.975, on_node_latency: 1.31, off_node_latency: 0.96, on_node_rate: 0.994, off_node_rate: 0.918, node_message_time: 0.948, link_loss: 0.82, message_loss: 1.06}
  - {memory_rate: 1.26}
  - {on_node_rate: 1.23}
  - {call_time: 0.979, message_time: 1.01, on_node_latency: 0.946, off_node_latency: 1.01, off_node_rate: 1.09, link_rate: 1.01, two_way_cost: 1.02, node_message_time: 1.13, link_loss: 0.838, message_loss: 0.982}
  - {link_rate: 1.12}
  - {on_node_rate: 0.914}
  - {call_time: 0.995, message_time: 1.01, on_node_latency: 0.988, off_node_latency: 0.983, on_node_rate: 1.07, memory_rate: 0.927, link_loss: 1.04}
