"""The table of each job beside its peers."""

from __future__ import annotations

import numpy as np

from .jobs import JOBS, Peer
from .measure import Missing, Timing, print_header, print_row


def race(job: str, ours: Timing, peer: Peer) -> bool:
    """Print one row, and tell whether the answers agree."""
    try:
        theirs = peer.run()
    except Missing:
        print_row(job, f"{ours.seconds:.2f}", peer.name, "missing", "", "", "", "")
        return True
    same = ours.answer is None or np.allclose(ours.answer, theirs.answer, peer.tolerance, 0)
    verdict = "agree" if same else f"**differ**: {ours.answer}, {theirs.answer}"
    ratio = theirs.seconds / ours.seconds
    print_row(
        job,
        f"{ours.seconds:.2f}",
        peer.name,
        f"{theirs.seconds:.2f}",
        f"{ratio:.2f}×" if ratio < 2 else f"{ratio:.1f}×",
        f"{peer.target:.2g}×" + (" **missed**" if ratio < peer.target else ""),
        f"{ours.megabytes:,.0f} / {theirs.megabytes:,.0f}",
        "" if ours.answer is None else verdict,
    )
    return bool(same)


def run(only: str) -> bool:
    columns = "Job", "Ours (s)", "Peer", "Peer (s)", "Ratio", "Target", "Peak MB, ours / peer"
    print_header("Against peers", *columns, "Answers")
    agreed = []
    for job in (job for job in JOBS if only.lower() in job.lower()):
        ours, peers = JOBS[job]()
        agreed += [race(job, ours, peer) for peer in peers]
    return all(agreed)
