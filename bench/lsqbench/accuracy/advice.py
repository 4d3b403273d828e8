"""What a user can do about an answer that falls short, going by what makes the problem hard."""

import numpy as np

from .reference import Loss, Reference
from .truth import FLOAT32, Error

# An answer that is exact for data this many roundoffs from the user's is all that a stable method promises.
ROUNDOFFS = 100
# Offsets, units and correlation each make a problem hard from about this factor.
HARD = 100
# Over more rows than this, sums in float32 lose digits by their length alone.
LONG_FOR_FLOAT32 = 10_000


def advice(reference: Reference, error: Error, loss: Loss) -> str:
    remedies, backward = _remedies(reference, loss.target), reference.truth.backward_errors(error)
    is_single = reference.precision == FLOAT32
    if backward is not None and backward[loss.target] <= ROUNDOFFS * reference.precision:
        steps = " or ".join([*remedies[:1], "use a solver that works in higher precision"])
        return (
            "This solves data within rounding of yours: no stable method does better in "
            f"{'float32' if is_single else 'float64'}. {steps[0].upper()}{steps[1:]}."
        )
    if is_single and reference.rows > LONG_FOR_FLOAT32:
        remedies.append("convert the data to float64")
    if reference.condition is None:
        return "If it iterates, this is an early stop: tighten its tolerance, or use a solver that is ok here."
    if not remedies:
        return "The problem is easy, so this is a bug or an early stop."
    return f"Use a solver that is ok here, or {' and '.join(remedies)}. If it iterates, it may have stopped early."


def _remedies(reference: Reference, target: int) -> list[str]:
    truth = reference.truth
    varies = truth.centred_norms > 1e-20 * truth.norms
    offset = float((truth.norms[varies] / truth.centred_norms[varies]).max(initial=1))
    sizes = truth.log_norms[varies]
    needs = {
        "drop the redundant columns": not reference.full_rank,
        "centre the columns": offset > HARD,
        "centre y": truth.fit_norms[target] > HARD**2 * truth.centred_fit_norms[target] > 0,
        "bring the columns to one scale": len(sizes) and np.ptp(sizes) > np.log10(HARD),
        "decorrelate the columns": (truth.condition or 1) > HARD * offset,
    }
    return [remedy for remedy, is_needed in needs.items() if is_needed]
