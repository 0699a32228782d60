"""Prints a C program of random asm statements, which names each function whose result is wrong."""

import random
import sys

arch = sys.argv[1]
random.seed(int(sys.argv[2]))

LETTERS = dict(a="rax", b="rbx", c="rcx", d="rdx", S="rsi", D="rdi") if arch == "x86_64" else {}
REGISTERS, SET, SPOIL, ADD, JUMP, BITS = {
    "x86_64": ([*LETTERS.values(), *(f"r{n}" for n in range(8, 16))],
               "movq $1, %{0}", "movq $-1, %%{0}", "addq %{1}, %{0}", "jmp", 64),
    "aarch64": ([f"x{n}" for n in [*range(22), 30] if n != 18],
                "mov %{0}, 1", "mov {0}, -1", "add %{0}, %{0}, %{1}", "b", 64),
    "powerpc": ([f"r{n}" for n in [0, *range(3, 13), 14, 15, 16]],
                "li %{0}, 1", "li %%{0}, -1", "add %{0}, %{0}, %{1}", "b", 32),
}[arch]


class Statement:
    """For each input in turn, doubles each output and adds the input."""

    def __init__(self, count, label):
        self.outputs = [(f"v{n}", random.choice("+=")) for n in random.sample(range(count), random.randint(1, 3))]
        self.inputs = [f"v{random.randrange(count)}" if random.random() < 0.8 else f"{random.randrange(99)}UL"
                       for _ in range(random.randint(1, 4))]
        self.label = label if random.random() < 0.3 else None
        self.free = random.sample(REGISTERS, len(REGISTERS))
        self.before, self.after = "", ""

    def operand(self, value, mode=""):
        chance = random.random()
        letters = [letter for letter, register in LETTERS.items() if register in self.free]
        if chance < 0.3 and letters:
            letter = random.choice(letters)
            self.free.remove(LETTERS[letter])
            return f'"{mode}{letter}"({value})'
        if chance < 0.5:
            register = self.free.pop()
            self.before += f'register word in_{register} asm("{register}") = {value}; '
            self.after += f"{value} = in_{register}; " if mode else ""
            return f'"{mode}r"(in_{register})'
        is_unchanged = not mode and value not in dict(self.outputs)
        letter = random.choice(["g", "rm", "ri"]) if chance < 0.6 and LETTERS and is_unchanged else "r"
        return f'"{mode}{letter}"({value})'

    def text(self):
        outputs = ", ".join(self.operand(value, mode + "&") for value, mode in self.outputs)
        inputs = ", ".join(self.operand(value) for value in self.inputs)
        clobbers = self.free[:random.randint(0, 4)]
        lines = [SPOIL.format(register) for register in clobbers]
        for output, (_, mode) in enumerate(self.outputs):
            lines += [SET.format(output)] if mode == "=" else []
            for number in range(len(self.outputs), len(self.outputs) + len(self.inputs)):
                lines += [ADD.format(output, output), ADD.format(output, number)]
        operands = f"{outputs} : {inputs} : " + ", ".join(f'"{register}"' for register in clobbers)
        template = "\\n".join(lines)
        if not self.label:
            return f'{{ {self.before}asm("{template}" : {operands}); {self.after}}}'
        return (f'{{ {self.before}asm goto("{template}\\n{JUMP} %l[{self.label}]" : {operands} : {self.label});'
                f" return 0; {self.label}:; {self.after}}}")

    def run(self, values):
        inputs = [values[value] if value in values else int(value[:-2]) for value in self.inputs]
        for name, mode in self.outputs:
            result = values[name] if mode == "+" else 1
            for value in inputs:
                result = 2 * result + value
            values[name] = result


def function(name):
    """Prints it, and returns the statement that checks it."""
    values = {f"v{n}": random.randrange(1000) for n in range(random.randint(3, 14))}
    parameters, locals_ = list(values)[:6], list(values)[6:]
    call = f"{name}({', '.join(str(values[it]) for it in parameters)})"
    statements = [Statement(len(values), f"label{n}") for n in range(random.randint(1, 4))]
    print(f"__attribute__((noinline)) word {name}({', '.join('word ' + it for it in parameters)}) {{")
    print(*(f"word {it} = opaque({values[it]});" for it in locals_))
    print("for (int round = 0; round < 2; round++) {", *(it.text() for it in statements), "}", sep="\n")
    print("return", " + ".join(f"{it} * {n + 1}" for n, it in enumerate(values)), "; }")
    for statement in statements * 2:
        statement.run(values)
    expected = sum(value * (n + 1) for n, value in enumerate(values.values())) % 2**BITS
    return f'if ({call} != {expected}UL) puts("{name}");'


print("#include <stdio.h>\ntypedef unsigned long word;")
print("__attribute__((noinline)) word opaque(word value) { return value; }")
checks = [function(f"f{n}") for n in range(100)]
print("int main(void) {", *checks, "}", sep="\n")
