"""Reads rules.txt, and the signatures in opcodes.def that give its patterns their widths."""
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Optional


@dataclass(frozen=True)
class Opcode:
    signature: str
    commutative: bool
    is_float: bool


@dataclass(frozen=True)
class Node:
    """`kind` is op, value, constant, integer, float, expression or undef."""
    kind: str
    text: str
    width: Optional[int] = None
    sources: tuple['Node', ...] = ()
    keeps_wrap_flags: bool = False

    def is_constant(self) -> bool:
        return self.kind in ('constant', 'integer', 'float', 'undef')


@dataclass(frozen=True)
class Rule:
    text: str
    inexact: bool
    pattern: Node
    result: Node
    condition: str


TOKEN = re.compile(r'\s*(\{[^}]*\}|-?\d+\.\d+|-?0x[0-9a-f]+|-?\d+|#?\w+|[(),@!])')


def read_opcodes(text: str) -> dict[str, Opcode]:
    rows = re.findall(r'^NIR_ALU\((\w+),\s*\d,\s*"(\w+)",(.*)\)', text, re.M)
    rows += [(name, 'GX', rest)
             for name, rest in re.findall(r'^NIR_CONVERT\((\w+),(.*)\)', text, re.M)]
    return {name: Opcode(signature, 'COMMUTATIVE' in rest, 'FLOAT' in rest)
            for name, signature, rest in rows}


def parse_node(tokens: list[str], opcodes: dict[str, Opcode]) -> Node:
    """Takes one expression off the front of `tokens`."""
    def accept(token: str) -> bool:
        return tokens[:1] == [token] and bool(tokens.pop(0))

    text = tokens.pop(0)
    keeps_wrap_flags = accept('!')
    width = int(tokens.pop(0)) if accept('@') else None
    if accept('('):
        sources = [parse_node(tokens, opcodes)]
        while accept(','):
            sources.append(parse_node(tokens, opcodes))
        if not accept(')') or len(sources) != len(opcodes[text].signature) - 1:
            raise ValueError(f'wrong sources for {text}')
        return Node('op', text, width, tuple(sources), keeps_wrap_flags)
    if text[0] in '{#':
        return Node('expression' if text[0] == '{' else 'constant', text.strip('{}#'), width)
    if text[0] in '-0123456789':
        return Node('float' if '.' in text else 'integer', text, width)
    return Node('undef' if text == 'undef' else 'value', text, width)


def parse_expression(text: str, opcodes: dict[str, Opcode]) -> Node:
    tokens = TOKEN.findall(text)
    node = parse_node(tokens, opcodes)
    if tokens:
        raise ValueError(f'unexpected {tokens[0]}')
    return node


def expand(line: str) -> Iterator[str]:
    """`for A,B in a,b c,d: rule` stands for the rule with each set of words put in."""
    loop = re.match(r'for (\S+) in ([^:]+):\s*(.*)', line)
    if not loop:
        yield line
        return
    for words in loop[2].split():
        text = loop[3]
        for name, word in zip(loop[1].split(','), words.split(',')):
            text = re.sub(rf'(?<![A-Z]){name}(?![A-Z]|_[A-Z])', word, text)
        yield text


def read_rules(text: str, opcodes: dict[str, Opcode]) -> list[Rule]:
    rules = []
    for line in text.replace('\\\n', ' ').splitlines():
        if not line.strip() or line.startswith('#'):
            continue
        for rule in expand(' '.join(line.split())):
            sides, _, condition = rule.lstrip('~').partition(' if ')
            try:
                pattern, result = (parse_expression(side, opcodes) for side in sides.split('->'))
            except (ValueError, KeyError, IndexError) as error:
                raise SystemExit(f'rules.txt: {error!r} in: {rule}') from error
            rules.append(Rule(rule, rule.startswith('~'), pattern, result, condition))
    return rules


def orders(node: Node, opcodes: dict[str, Opcode]) -> list[Node]:
    """The pattern in each order that the builder may have given its commutative sources."""
    if node.kind != 'op':
        return [node]
    choices: list[tuple[Node, ...]] = [()]
    for source in node.sources:
        choices = [done + (one,) for done in choices for one in orders(source, opcodes)]
    if opcodes[node.text].commutative and not node.sources[1].is_constant():
        choices += [(each[1], each[0]) + each[2:] for each in choices]
    return list(dict.fromkeys(replace(node, sources=each) for each in choices))
