"""A small mixture-of-experts model, trained for two steps on 4 ranks with PyTorch's Gloo backend.

    torchrun --nproc-per-node 4 mixture-of-experts.py FOLDER

Each rank holds one expert of each of two layers. The first routes tokens among all four ranks, and the second within
two groups of two. FOLDER gets each rank's execution trace and profiler trace, and the messages as the program counts
them. Gloo does not record a call's group, so each call is labelled with it. tests/pytorch has one run, gzipped.
"""
import json
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from torch.profiler import ExecutionTraceObserver, profile, record_function

WIDTH, TOKENS, STEPS = 64, 256, 2
sent = []


def all_to_all(tensor, receive_rows, send_rows, group):
    members = dist.get_process_group_ranks(group)
    row_bytes = tensor.shape[1:].numel() * tensor.element_size()
    rows = send_rows or [len(tensor) // len(members)] * len(members)
    sent.append({peer: count * row_bytes for peer, count in zip(members, rows)})
    output = tensor.new_empty(sum(receive_rows) if receive_rows else len(tensor), *tensor.shape[1:])
    with record_function(f"a2av {members}"):
        dist.all_to_all_single(output, tensor.contiguous(), receive_rows, send_rows, group)
    return output


class Exchange(torch.autograd.Function):
    @staticmethod
    def forward(context, tokens, receive_rows, send_rows, group):
        context.back = send_rows, receive_rows, group
        return all_to_all(tokens, receive_rows, send_rows, group)

    @staticmethod
    def backward(context, gradient):
        return all_to_all(gradient, *context.back), None, None, None


def layer(tokens, router, expert, group):
    weight, choice = router(tokens).softmax(1).max(1)
    order = choice.argsort()
    counts = choice.bincount(minlength=dist.get_world_size(group))
    send_rows, receive_rows = counts.tolist(), all_to_all(counts, None, None, group).tolist()
    answers = expert(Exchange.apply(tokens[order].half(), receive_rows, send_rows, group).float())
    return Exchange.apply(answers, send_rows, receive_rows, group) * weight[order, None]


def main():
    folder = Path(sys.argv[1])
    dist.init_process_group("gloo")
    rank = dist.get_rank()
    torch.manual_seed(1)
    layers = []
    for group in (dist.group.WORLD, dist.new_subgroups_by_enumeration([[0, 2], [1, 3]])[0]):
        router = torch.nn.Linear(WIDTH, dist.get_world_size(group))
        with torch.no_grad():
            router.bias[0] += 0.5  # one expert is popular
        layers.append((router, torch.nn.Linear(WIDTH, WIDTH), group))
    torch.manual_seed(2 + rank)
    for kind in ("execution", "profiler", "sent"):
        (folder / kind).mkdir(parents=True, exist_ok=True)

    observer = ExecutionTraceObserver().register_callback(f"{folder}/execution/rank{rank}.json")
    with profile(record_shapes=True, execution_trace_observer=observer) as profiler:
        for _ in range(STEPS):
            tokens = torch.randn(TOKENS, WIDTH, requires_grad=True)
            for parts in layers:
                tokens = layer(tokens, *parts)
            tokens.square().mean().backward()
    profiler.export_chrome_trace(f"{folder}/profiler/rank{rank}.json")
    (folder / f"sent/rank{rank}.json").write_text(json.dumps(sent))
    dist.destroy_process_group()


main()
