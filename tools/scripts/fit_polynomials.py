"""Fits the polynomials of kernels/simd/math.hpp and prints them as C++. Needs mpmath."""

from collections.abc import Callable

import mpmath as mp

Function = Callable[[mp.mpf], mp.mpf]
mp.mp.dps = 50


def minimax(target: Function, weight: Function, span: tuple[float, float], terms: int) -> str:
    """The polynomial of least largest weighted error, by Lawson's reweighted least squares."""
    low, high = span
    count = 200
    points = [
        (low + high) / 2 + (high - low) / 2 * mp.cos(mp.pi * (i + 0.5) / count)
        for i in range(count)
    ]
    basis = mp.matrix([[weight(x) * x**k for k in range(terms)] for x in points])
    wanted = mp.matrix([weight(x) * target(x) for x in points])
    emphasis = [mp.mpf(1)] * count
    for _ in range(40):
        weighted = mp.matrix(
            [[e * v for v in row] for e, row in zip(emphasis, basis.tolist(), strict=True)]
        ).T
        coefficients = mp.lu_solve(weighted * basis, weighted * wanted)
        errors = [abs(error) for error in basis * coefficients - wanted]
        emphasis = [e * error / max(errors) for e, error in zip(emphasis, errors, strict=True)]
    listed = ", ".join(repr(float(c)) for c in reversed(list(coefficients)))
    return f"{{{listed}}}  // relative error {mp.nstr(max(errors), 2)}"


def main() -> None:
    reduced = (-0.3467, 0.3467)  # half of ln 2, and a little for the rounding of the reduction
    squared = (0.0, 0.02945)  # ((m - 1) / (m + 1))^2 for m within a factor of sqrt 2 from 1
    for name, exp_terms, coth_terms, log_terms in (("f32", 5, 2, 3), ("f64", 11, 5, 7)):
        exp = minimax(lambda r: mp.expm1(r) / r, lambda r: r / mp.exp(r), reduced, exp_terms)
        coth = minimax(
            lambda u: (mp.sqrt(u) * mp.coth(mp.sqrt(u) / 2) - 2) / u,
            lambda u: u / 2,
            (0.0, reduced[1] ** 2),
            coth_terms,
        )
        log = minimax(
            lambda u: (2 * mp.atanh(mp.sqrt(u)) / mp.sqrt(u) - 2) / u,
            lambda u: u / 2,
            squared,
            log_terms,
        )
        print(f"{name} exp {exp}\n{name} coth {coth}\n{name} log {log}")


if __name__ == "__main__":
    main()
