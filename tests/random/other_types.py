"""Values that pass through complex numbers, unions, bit-fields and the builtins for bits."""

from parts import Body, Parts
from values import Scope


def through_other_types(parts: Parts) -> Body:
    counters, inner = parts.open(Scope(), parts.rng.choice([1, 1, 2]))
    a, b, c = (parts.term(inner) for _ in range(3))
    own = parts.values.type
    if parts.values.is_float:
        bits = "unsigned" if own == "float" else "uint64_t"
        pair = f"{own} _Complex w = __builtin_complex(({own}){a}, ({own}){b});"
        forms = [
            (f"{pair} w = w * ~w - w * ({own}){c};", "(__real__ w + __imag__ w)"),
            (f"{pair} w *= w;", "__imag__ w"),
            (f"union {{ {own} value; {bits} bits; }} u = {{{a}}}; u.bits ^= ~(({bits})-1 / 2);",
             "u.value"),
        ]
    else:
        forms = [
            ("", f"__builtin_popcount((unsigned){a})"),
            ("", f"(__builtin_clz((unsigned){a} | 1u) + __builtin_bswap32((unsigned){b}) % 7)"),
            (f"union {{ unsigned word; uint8_t byte[4]; }} u = {{{a}}}; u.byte[2] ^= {b};",
             "(u.word >> 12 & 255)"),
            (f"struct {{ int low : 3; unsigned high : 5; }} s = {{{a}, {b}}}; s.high += 9;",
             "(s.low * 32 + s.high)"),
        ]
    setup, value = parts.rng.choice(forms)
    step = f"{{ {setup} {parts.store(inner, f'({own}){value}')} }}"
    return parts.loops.around(Scope(), counters, [step])
