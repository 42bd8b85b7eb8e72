"""Compiles rules.txt to C: a matcher, and a table of the patterns for their test.

The matcher picks, by the ops of an operation's first two sources, the few rules that can match,
and tries only those.

usage: rules_generate.py RULES OPCODES MATCHER.c PATTERNS.h
"""
import json
import re
import sys
from pathlib import Path
from typing import Optional

from rules_syntax import Node, Opcode, Rule, orders, read_opcodes, read_rules

FIXED_WIDTHS = {'b': '1', 'h': '16', 'w': '32', 'd': '64'}
HELPERS = re.compile(r'\b(max|ones|bits|carries|flushes|are_words'
                     r'|is_(?:natural|extended|moderate|scale))\(')
NAMES = {'N': 'width', 'W': 'nir_bit_size(builder, s0)', 'MASK': 'bit_mask(width)',
         'SIGN': '(UINT64_C(1) << (width - 1))'}
PARAMETERS = 'nir_builder *builder, unsigned width, nir_ref s0, nir_ref s1, nir_ref s2'
ARGUMENTS = 'builder, width, s0, s1, s2'


def c_expression(text: str) -> str:
    text = HELPERS.sub(r'rule_\1(builder, ', text)
    return re.sub(r'\b(N|W|MASK|SIGN)\b', lambda name: NAMES[name[1]], text)


class RuleWriter:
    """Writes the function that matches one order of one rule and builds its result."""

    def __init__(self, rule: Rule, opcodes: dict[str, Opcode]) -> None:
        self.rule = rule
        self.opcodes = opcodes
        self.lines: list[str] = []
        self.bound: dict[str, str] = {}
        self.inner: list[tuple[str, str]] = []

    def require(self, condition: str) -> None:
        self.lines.append(f'if (!({condition})) return NIR_NONE;')

    def match(self, node: Node, value: str) -> None:
        instr = f'nir_def(builder, {value})'
        if node.width:
            self.require(f'{instr}->bit_size == {node.width}')
        if node.kind == 'op':
            self.require(f'{instr}->op == NIR_OP_{node.text}')
            self.inner.append((node.text, instr))
            for i, source in enumerate(node.sources):
                self.lines.append(f'nir_ref {value}{i} = {instr}->src[{i}];')
                self.match(source, f'{value}{i}')
        elif node.kind == 'undef':
            self.require(f'{instr}->op == NIR_OP_undef')
        elif node.kind in ('integer', 'float'):
            self.require(f'rule_is_{node.kind}({instr}, {node.text})')
        elif node.text in self.bound:
            self.require(f'{value} == {self.bound[node.text]}')
        elif node.kind == 'constant':
            self.require(f'{instr}->op == NIR_OP_constant')
            self.bound[node.text] = value
            self.lines.append(f'uint64_t {node.text} = {instr}->indices; (void){node.text};')
            self.lines.append(f'nir_ref {node.text}_value = {value}; (void){node.text}_value;')
        else:
            self.bound[node.text] = value
            self.lines.append(f'nir_ref {node.text} = {value}; (void){node.text};')

    def own_width(self, node: Node) -> Optional[str]:
        if node.width:
            return str(node.width)
        if node.kind == 'value':
            return f'nir_bit_size(builder, {self.bound[node.text]})'
        if node.kind != 'op':
            return None
        letter = self.opcodes[node.text].signature[0]
        return self.shared_width(node) if letter == 'T' else FIXED_WIDTHS.get(letter)

    def shared_width(self, node: Node) -> Optional[str]:
        letters = self.opcodes[node.text].signature[1:]
        widths = (self.own_width(source)
                  for letter, source in zip(letters, node.sources) if letter == 'T')
        return next(filter(None, widths), None)

    def build(self, node: Node, wanted: Optional[str]) -> str:
        """Returns the name of the value. `wanted` is the width that its user implies."""
        if node.kind == 'value':
            return self.bound[node.text]
        width = self.own_width(node) or wanted
        if node.kind == 'float':
            call = f'nir_float(builder, {width}, {node.text})'
        elif node.kind != 'op':
            call = f'nir_const(builder, {width}, (uint64_t)({c_expression(node.text)}))'
        else:
            signature = self.opcodes[node.text].signature
            shared = width if signature[0] == 'T' else self.shared_width(node)
            sources = [self.build(source, shared if letter == 'T' else FIXED_WIDTHS.get(letter))
                       for letter, source in zip(signature[1:], node.sources)]
            if node.keeps_wrap_flags:
                self.lines.append('builder->flags |= wrap_flags;')
            padded = ', '.join((sources + ['NIR_NONE'] * 2)[:3])
            call = (f'nir_convert(builder, NIR_OP_{node.text}, {sources[0]}, {width})'
                    if signature[0] == 'G' else f'nir_alu(builder, NIR_OP_{node.text}, {padded})')
        name = f'made{len(self.lines)}'
        self.lines.append(f'nir_ref {name} = {call};')
        return name

    def write(self, name: str, number: int, pattern: Node) -> str:
        if pattern.width:
            self.require(f'width == {pattern.width}')
        for i, source in enumerate(pattern.sources):
            self.match(source, f's{i}')
        if self.rule.inexact:
            flags = [f'{instr}->flags' for op, instr in self.inner if self.opcodes[op].is_float]
            self.require(f'!(({" | ".join(["builder->flags"] + flags)}) & NIR_FLOAT_FLAGS)')
        if self.rule.condition:
            self.require(c_expression(self.rule.condition))
        if self.rule.result.keeps_wrap_flags:
            flags = ['builder->flags'] + [f'{instr}->flags' for _, instr in self.inner]
            self.lines.append(f'uint16_t wrap_flags = {" & ".join(flags)} & NIR_WRAP_FLAGS;')
        self.lines.append('uint16_t flags = rule_begin(builder);')
        result = self.build(self.rule.result, 'width')
        self.lines.append(f'return rule_end(builder, flags, {number}, {result});')
        body = ''.join(f'    {line}\n' for line in self.lines)
        return f'/* {self.rule.text} */\nstatic nir_ref {name}({PARAMETERS})\n{{\n{body}}}\n'


def required_op(node: Node) -> Optional[str]:
    if node.kind in ('op', 'undef'):
        return node.text
    return 'constant' if node.is_constant() else None


def candidates(patterns: list[Node], position: int) -> str:
    """C that narrows `rules` to those whose source at `position` can match."""
    needs = [required_op(pattern.sources[position]) for pattern in patterns]
    if not any(needs):
        return ''

    def mask(op: Optional[str]) -> str:
        return hex(sum(1 << i for i, need in enumerate(needs) if need in (None, op))) + 'u'

    cases = ''.join(f'    case NIR_OP_{op}: rules &= {mask(op)}; break;\n'
                    for op in sorted(set(filter(None, needs))))
    return (f'    switch (nir_def(builder, s{position})->op) {{\n{cases}'
            f'    default: rules &= {mask(None)};\n    }}\n')


def write_root(op: str, rules: list[tuple[int, Rule]], opcodes: dict[str, Opcode]) -> str:
    variants = [(number, rule, order)
                for number, rule in rules for order in orders(rule.pattern, opcodes)]
    assert len(variants) <= 64, f'too many rules for {op}'
    patterns = [order for _, _, order in variants]
    text = ''.join(RuleWriter(rule, opcodes).write(f'{op}_{i}', number, order) + '\n'
                   for i, (number, rule, order) in enumerate(variants))
    cases = ''.join(f'        case {i}: made = {op}_{i}({ARGUMENTS}); break;\n'
                    for i in range(len(variants)))
    narrowing = ''.join(candidates(patterns, i) for i in range(len(patterns[0].sources)))
    return (f'{text}static NOINLINE nir_ref try_{op}({PARAMETERS}, uint64_t rules)\n{{\n'
            f'    nir_ref made = NIR_NONE;\n'
            f'    for (; rules && !made; rules &= rules - 1) {{\n'
            f'        switch (lowest_bit(rules)) {{\n{cases}        }}\n    }}\n'
            f'    return made;\n}}\n\n'
            f'static nir_ref match_{op}({PARAMETERS})\n{{\n'
            f'    uint64_t rules = {hex((1 << len(variants)) - 1)}u;\n{narrowing}'
            f'    return rules ? try_{op}({ARGUMENTS}, rules) : NIR_NONE;\n}}\n\n')


def write_matcher(rules: list[Rule], opcodes: dict[str, Opcode]) -> str:
    by_root: dict[str, list[tuple[int, Rule]]] = {}
    for number, rule in enumerate(rules, 1):
        by_root.setdefault(rule.pattern.text, []).append((number, rule))
    functions = ''.join(write_root(op, its_rules, opcodes) for op, its_rules in by_root.items())
    rows = ''.join(f'    [NIR_OP_{op}] = match_{op},\n' for op in by_root)
    return (f'/* Generated from rules.txt. */\n#include "compiler/nir/rules.h"\n\n{functions}'
            f'nir_matcher *const nir_matchers[NIR_FIRST_INTRINSIC] = {{\n{rows}}};\n')


def pattern_rows(node: Node) -> str:
    """The pattern in prefix order, as initializers of the test's pattern_node."""
    if node.kind == 'op':
        fields = f'.op = NIR_OP_{node.text}'
    elif node.kind in ('integer', 'float'):
        fields = f'.literal = {node.text}'
    else:
        fields = f".name = '{node.text[0]}'"
    return (f'{{PATTERN_{node.kind.upper()}, {node.width or 0}, {fields}}}, '
            + ''.join(map(pattern_rows, node.sources)))


def write_patterns(rules: list[Rule]) -> str:
    return '/* Generated from rules.txt. */\n' + ''.join(
        f'{{{json.dumps(rule.text)}, {int(rule.inexact)}, {{{pattern_rows(rule.pattern)}}}}},\n'
        for rule in rules)


def main() -> None:
    rules_path, opcodes_path, matcher_path, patterns_path = map(Path, sys.argv[1:])
    opcodes = read_opcodes(opcodes_path.read_text())
    rules = read_rules(rules_path.read_text(), opcodes)
    matcher_path.write_text(write_matcher(rules, opcodes))
    patterns_path.write_text(write_patterns(rules))


if __name__ == '__main__':
    main()
